// A nest that walks down columns.
// for: interchange
static unsigned grid[64][64], other[64][64];

unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  grid[n & 63][m] = a[n];
  other[m][n & 63] = b[n];
  for (long j = 0; j < 64; j++) {
    for (long i = 0; i < 64; i++) grid[i][j] += other[i][j] * 3 + 1;
  }
  return grid[m][n & 63] + grid[n & 63][m] + grid[63][62];
}
