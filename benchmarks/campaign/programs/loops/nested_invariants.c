// Work that belongs outside a nest, some of it under a condition.
// for: lnicm licm-no-speculation loop-simplifycfg loop-instsimplify lcssa loop-simplify
// for: lsr-insns-cost
unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) {
      if (a[j] & 1) sum += (n * 7 ^ m) * (unsigned)n + b[i];
      sum = sum * 3 + a[i * m + j + 1] + a[i * m + j + 2] + b[5];
      if (0 > j) sum++;
    }
  }
  return sum;
}
