// Loads and stores that stay in the loop only because two pointers may overlap.
// specialize: kernel|0=61;1=16;2:16384;3:16384;4:16384;5:16384
// for: version-loops
unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  for (int i = 0; i < n; i++) {
    a[i] += b[0] * b[1];
    b[3] += a[i];
  }
  return b[3];
}
