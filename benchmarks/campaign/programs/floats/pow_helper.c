// Inlining would show the exponent.
// for: inlining inline-threshold
#include <math.h>

void raise_all(int n, double exponent, const double* x, double* y) {
  for (int i = 0; i < n; i++) y[i] = pow(x[i], exponent);
  for (int i = 1; i < n; i += 16) y[i] = y[i] / 3 + log(x[i]) - sin(x[i - 1]) * cos(y[i - 1]);
  for (int i = 9; i < n; i += 32) y[i] = exp(x[i]) / tan(x[i - 1]) + atan2(y[i - 2], x[i]);
  for (int i = 7; i < n; i += 64) y[i] = cbrt(x[i]) / tanh(x[i - 1]) + hypot(y[i - 2], x[i]);
}

void map(int n, int k, const double* x, double* y) {
  raise_all(n / 2, 2, x, y);
  raise_all(n / 2, -1, x + n / 2, y + n / 2);
}
