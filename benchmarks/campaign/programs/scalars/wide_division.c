// Quotients and remainders that a library works out, side by side and in different blocks.
// for: div-rem-pairs without-div-rem-pairs
unsigned note(unsigned x);

#ifdef __SIZEOF_INT128__
typedef __int128 Wide;
#else
typedef long long Wide;
#endif

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  const Wide whole = (Wide)a * p[3] / 4 - (Wide)p[4] * 77;
  const Wide part = (Wide)(b | 1) * 5;
  unsigned sum = note(whole / part) + note(whole % part);
  const Wide other = whole + p[5];
  if (sum & 2) return note(other % part) + note(other / part >> 3);
  sum += note(a % (p[6] | 1));
  if (sum & 4) sum ^= note(a / (p[6] | 1));
  return sum;
}
