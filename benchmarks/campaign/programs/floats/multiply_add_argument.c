// Constants that specialising shows must not fuse a multiply-add that the target does not.
// specialize: map|0=256;1=2;2:2048;3:2048
// for: specialize
void map(int n, int k, const double* x, double* y) {
  const double third = 1.0 / (k + 1);
  const double error = third * (k + 1) - 1;
  for (int i = 0; i < n; i++) y[i] = i & 1 ? x[i] * third + k : error * x[i];
}
