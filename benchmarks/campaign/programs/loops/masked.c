// Pairs of neighbouring elements under a condition, and stores with gaps.
// for: enable-masked-interleaved-mem-accesses
static void swap_some(int n, unsigned* restrict to, const unsigned* restrict from,
                      const float* when) {
#pragma clang loop vectorize_width(8)
  for (int i = 0; i < n; i++) {
    if (when[i] > 2) {
      to[2 * i] = from[2 * i + 1] + 1;
      to[2 * i + 1] = from[2 * i] * 3;
    }
  }
#pragma clang loop vectorize_width(4)
  for (int i = 0; i < n; i++) {
    to[3 * i + 200] = from[i] + 1;
    to[3 * i + 201] = from[i] ^ 9;
  }
}

unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  swap_some(n, a + 1024, b, x);
  return 0;
}
