// Checks of an index against a length that is loaded once.
// for: split-ranges
unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  const int length = a[0] & 63;
  unsigned sum = 0;
  for (int i = 0; i < n; i++) {
    if (__builtin_expect(i >= length, 0)) return sum + i;
    sum = sum * 3 + b[i];
  }
  for (int i = 0; i < n * 4; i++) {
    if (__builtin_expect(i < m * 8, 1)) a[i + 1] += sum;
    sum = sum * 5 + i;
  }
  return sum;
}
