// Loops that are a library call, a formula, dead, or two loops in one.
// for: loop-idiom without-loop-idiom loop-deletion simple-loop-unswitch
// for: without-simple-loop-unswitch adce
unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  for (int i = 0; i < n; i++) a[i + 200] = 0;
  for (int i = 0; i < n; i++) y[i] = x[i];
  unsigned sum = 0, unused = 1;
  for (int i = 0; i < n; i++) sum += i * m;
  for (int i = 0; i < m; i++) unused *= b[i];
  for (unsigned bits = b[n]; bits != 0; bits &= bits - 1) sum++;
  for (int i = 0; i < n; i++) {
    if (m == 1) break;
    if (m & 4) {
      sum = sum * 3 + b[i];
    } else {
      b[i] = sum ^= a[i];
    }
  }
  return sum;
}
