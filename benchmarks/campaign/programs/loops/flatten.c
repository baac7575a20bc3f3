// Nests that walk one array from end to end.
static void bump(unsigned long rows, unsigned long columns, unsigned* to) {
  for (unsigned long i = 0; i < rows; i++) {
    for (unsigned long j = 0; j < columns; j++) to[i * columns + j] = to[i * columns + j] * 3 + 1;
  }
}

unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  bump(n, m, a);
  for (int i = 0; i < 10; i++) {
    for (int j = 0; j < 200; j++) b[i * 200 + j] ^= b[i * 200 + j] / (m + 1);
  }
  return 0;
}
