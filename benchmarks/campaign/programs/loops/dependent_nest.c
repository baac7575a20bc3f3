// Nests whose dependences forbid interchange and jam, or nearly.
// for: interchange jam
static unsigned grid[34][34];

unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  grid[m][1] = a[n];
  for (long j = 1; j < 32; j++) {
    for (long i = 1; i < 32; i++) grid[i][j] = grid[i + 1][j - 1] * 3 + 1;
  }
  for (long j = 1; j < 32; j++) {
    for (long i = 1; i < 32; i++) grid[i][j] += grid[i - 1][j - 1];
  }
  return grid[m][9] + grid[31][31] + grid[2][30];
}
