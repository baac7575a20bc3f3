// Small local callees, across which values may stay in any register.
// for: enable-ipra
#define LEAF(name, value) \
  __attribute__((noinline)) static long name(long x) { return value; }
LEAF(next, x + 1)
LEAF(square, x* x % 1009)
LEAF(fold, (x >> 3) ^ (x & 7))

__attribute__((noinline)) static long pair(long x, long y) { return next(x) * y + fold(y) - x; }

long run(long a, long b, long c, long d) {
  long sum = 0;
  for (long i = 0; i < d; i++) sum += square(a + i) * b + pair(c, i) + fold(sum);
  return next(sum) + a * c;
}
