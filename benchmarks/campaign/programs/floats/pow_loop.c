// Unrolling would show the exponents.
// for: unroll-up-to unroll-threshold
// for: loop level
#include <math.h>

void map(int n, int k, const double* x, double* y) {
  for (int i = 0; i < 6; i++) {
    for (int exponent = -1; exponent < 39; exponent++)
      y[i * 40 + exponent + 1] = pow(x[i], exponent);
  }
}
