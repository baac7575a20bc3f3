// The same for constants that unrolling shows.
// for: unroll-up-to unroll-threshold
// for: loop level
void map(int n, int k, const double* x, double* y) {
  double term = 0.1;
  for (int i = 0; i < 120; i++) {
    term = term * 1.1 - 0.003 * i;
    y[i] = x[i] * term;
  }
}
