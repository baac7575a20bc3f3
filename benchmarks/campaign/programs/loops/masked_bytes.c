// Neighbouring bytes under a condition, and groups of which one member is never touched.
// for: enable-interleaved-mem-accesses fold-tail
// for: vectorizer-maximize-bandwidth bits enable-epilogue-vectorization
static void larger_of_pairs(int n, int limit, unsigned char* restrict to,
                            const unsigned char* restrict from) {
  for (int i = 0; i < n; i++) {
    if (i > limit) {
      const unsigned char left = from[2 * i], right = from[2 * i + 1];
      to[2 * i] = left > right ? left : right;
      to[2 * i + 1] = -left;
    }
  }
}

typedef unsigned short Half __attribute__((may_alias));

static void spread(int n, Half* restrict to, const Half* restrict from) {
  for (long i = 0; i < n; i++) {
    to[4 * i] = from[i] + 1;
    to[4 * i + 1] = from[i] * 3;
    to[4 * i + 3] = from[i] ^ 9;
  }
}

static void widen(int n, unsigned* restrict to, const unsigned char* restrict from) {
  for (int i = 0; i < n; i++) to[i] += from[i] * from[i + 9];
}

unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  larger_of_pairs(n * 5, m, (unsigned char*)(a + 1024), (unsigned char*)b);
  spread(n * 3, (Half*)(a + 2048), (Half*)b);
  widen(n * m, a + 1900, (unsigned char*)b);
  return 0;
}
