// Loops with several ways in, back and out, and with conditions that are known from the start.
// for: loop-simplify lcssa loop-simplifycfg loop-instsimplify simplifycfg simplifycfg-switches
// for: simplifycfg-no-speculation
unsigned note(unsigned x);

static unsigned scan(const unsigned* p, unsigned a, unsigned b) {
  unsigned i = 0, sum = a;
  if (b & 1) {
    sum = note(b);
    goto again;
  }
  if (b & 2) goto done;
again:
  if (++i > 40) goto done;
  if (p[i] & 1) {
    sum += p[i] / 3;
    goto again;
  }
  if (p[i] % 7 == 0) return sum + i;
  sum = sum * 5 + note(a ^ b);
  if (sum & 8) goto again;
  a += sum;
  if (a & 3) goto again;
done:
  return sum ^ a;
}

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  const int is_strict = sizeof *p == 2;
  unsigned sum = scan(p, a, b);
  for (unsigned i = 0, step = 0; i < (a & 15); i++) {
    if (is_strict || step != 0) break;
    const unsigned low = p[i] < b ? p[i] : b;
    if (low == 1 || low == 4 || low == 9 || low == 11) continue;
    sum += (low & 1 ? low + 7 : low ^ a) + (i | step) - i;
  }
  return sum;
}
