// Pairs and triples of neighbouring elements.
// specialize: kernel|0=61;1=16;2:16384;3:16384;4:16384;5:16384
// for: enable-interleaved-mem-accesses epilogue-vectorization-minimum-VF
unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  unsigned sum = 0;
  for (int i = 0; i < n * 8; i++) sum += a[3 * i] ^ (a[3 * i + 1] + a[3 * i + 2]);
  for (int i = 0; i < n; i++) {
    b[2 * i] = a[2 * i + 1] + m;
    b[2 * i + 1] = a[2 * i] * 5;
  }
  return sum;
}
