// Branches whose arms have loads, stores and arithmetic in common.
// for: mldst-motion-split without-mldst-motion gvn-hoist jump-threading
// for: without-jump-threading enable-load-pre x86-br-merging-base-cost
unsigned note(unsigned x);

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  if (a & 1) {
    b = p[3] * a + note(b);
    p[4] = b;
  } else {
    b = p[3] * a - note(a) / 3;
    p[4] = b + 1;
  }
  if (b & 16) {
    p[12] = a;
    p[13] = b / 3;
    p[14] ^= a;
  } else {
    p[12] = b;
    p[15] = a / 5 + p[16];
  }
  note(p[12]);
  if (a & 2) {
    if (b & 4) {
      p[7] = note(a) + 1;
    } else {
      p[7] = b;
    }
  }
  if (a > 7 && b > 9) p[6] = 1;
  if (a == 3 || b == 4) p[8] = 2;
  if (b & 8) p[9] = a;
  if (a & 16) p[9] = a;
  unsigned flag = 0;
  if (a & 32) flag = p[10] | 1;
  note(flag);
  if (flag) b += note(p[10]);
  if (a & 64) p[11] = b;
  return b + p[11];
}
