// The same instructions in many functions: with arguments on the stack, in the red zone, and where
// the return address is still in its register.
// for: outline-more
#define EACH(define) define(1) define(2) define(3) define(4) define(5) define(6) define(7) define(8)

static volatile unsigned long state[4];

__attribute__((noinline)) static long many(long a, long b, long c, long d, long e, long f, long g,
                                           long h, long i, long j, const long* k) {
  return a - b + c - d + e - f + g * 3 - h * 5 + i * 7 - j * 11 + k[0] - k[1];
}
static long (*volatile through)(long, long, long, long, long, long, long, long, long, long,
                                const long*) = many;

#define LEAF(n)                                           \
  __attribute__((noinline)) static long leaf##n(long x) { \
    volatile long kept[2] = {x + n, x};                   \
    state[0] = state[1] * 1234567 + (state[2] ^ 7654321); \
    state[3] = state[0] * 2345678 + (state[1] ^ 8765432); \
    return kept[0] * n + kept[1];                         \
  }
EACH(LEAF)

#define CALLER(n)                                                        \
  __attribute__((noinline)) static long caller##n(long x, long y) {      \
    if (x == n) return leaf##n(y);                                       \
    const long local[2] = {x ^ 0x12345, y ^ 0x54321};                    \
    long sum = many(x, y, 100001, 2, 3, 4, x, y, x + y, 500005, local);  \
    state[1] += n;                                                       \
    sum += through(y, x, 100001, 2, 3, 4, sum, y, x - y, 500005, local); \
    return (sum + leaf##n(x) + x * y) % 1000003;                         \
  }
EACH(CALLER)

long run(long a, long b, long c, long d) {
#define USE(n) c += caller##n(a, b + d);
  EACH(USE)
  return c + (long)(state[3] % 1009);
}
