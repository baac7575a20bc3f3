// Sums must stay in their order, whatever the vector width.
// specialize: map|0=256;1=2;2:2048;3:2048
// for: width specialize
void map(int n, int k, const double* x, double* y) {
  double sum = 0;
  float dot = 0;
  for (int i = 0; i < n; i++) sum += x[i];
  for (int i = 0; i < n; i++) dot += (float)x[i] * (float)x[n - 1 - i];
  for (int i = 0; i < n; i++) y[i] = x[i] * k - sum / dot;
}
