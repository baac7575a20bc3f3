// Specialising would show the exponent.
// specialize: map|0=256;1=2;2:2048;3:2048
// for: specialize inferattrs
#include <math.h>

void map(int n, int k, const double* x, double* y) {
  for (int i = 0; i < n; i++) y[i] = pow(x[i], k);
}
