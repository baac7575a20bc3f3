// Strides that are known only at run time, and a value that one round stores for the next.
// specialize: kernel|0=61;1=16;2:16384;3:16384;4:16384;5:16384
// for: enable-mem-access-versioning loop-load-elim enable-load-pre
unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  for (long i = 0; i < n; i++) a[i * m] += b[i * m] ^ 3;
  for (long i = 0; i < n; i++) {
    a[i + 1] = b[i] + 2;
    b[i + 100] = a[i] * 3;
  }
  return 0;
}
