// An outer loop whose rounds share the inner loop's loads.
// specialize: kernel|0=61;1=16;2:16384;3:16384;4:16384;5:16384
// for: jam
static void products(int n, int m, unsigned* restrict to, const unsigned* restrict from) {
  for (int i = 0; i < n; i++) {
    unsigned sum = 0;
    int j = 0;
    do {
      sum += from[j] * (i + j);
    } while (++j < m);
    to[i] = sum;
  }
}

unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  products(n, m, a + 1024, b);
  return a[1024];
}
