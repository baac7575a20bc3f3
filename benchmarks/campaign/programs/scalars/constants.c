// Large constants that lie close together, and tests of whether a value is a constant.
// for: consthoist lower-constant-intrinsics
// for: skip-consthoist
unsigned note(unsigned x);

static unsigned times_nine(unsigned x) { return __builtin_constant_p(x) ? x * 9 : (x << 3) + x; }

static unsigned halve(unsigned x, unsigned by) {
  if (__builtin_constant_p(by) && by == 2) return x >> 1;
  return note(0) * 0 + x / by;
}

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  unsigned long long sum = times_nine(a) + times_nine(b);
  if (__builtin_constant_p(sum)) note(sum);
  sum += __builtin_object_size(p + (a & 3), 2) + halve(a, b | 1);
  for (unsigned i = 0; i < (b & 7); i++) {
    if (p[i] & 1) sum = sum * 0x1234567812345671 + note(p[i] ^ 0x76543210);
    if (p[i] & 2) sum = (sum ^ 0x1234567812345679) + note(p[i] + 0x76543218);
    if (p[i] & 4) sum = (sum & 0x1234567812345675) + note(p[i] | 0x76543214);
  }
  return (sum + 0x1234567812345670) >> 17 ^ 0x76543211;
}
