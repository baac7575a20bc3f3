// Loads through indices.
// specialize: kernel|0=61;1=16;2:16384;3:16384;4:16384;5:16384
// for: no-gather bits specialize
unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  unsigned sum = 0;
  for (int i = 0; i < n * m; i++) sum += a[b[i] & 4095];
  float* restrict to = y;
  for (int i = 0; i < n; i++) to[i] = x[a[i] & 1023] + 1;
  return sum;
}
