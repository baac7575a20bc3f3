// The same for constants that inlining shows.
// for: inlining
void scale(int n, double a, double b, const double* x, double* y) {
  const double error = a * b - 1;
  for (int i = 0; i < n; i++) y[i] = x[i] * error;
  for (int i = 1; i < n; i += 2) y[i] = (x[i] * a + b) / (x[i - 1] * b - a);
  for (int i = 2; i < n; i += 8) y[i] = (y[i - 1] * b + x[i]) / (x[i - 2] * a - y[i - 2] / b);
}

void map(int n, int k, const double* x, double* y) {
  scale(n / 2, 0.1, 10, x, y);
  scale(n / 2, 1.0 / 3, 3, x + n / 2, y + n / 2);
}
