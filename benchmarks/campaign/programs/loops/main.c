// Calls `kernel` with many trip counts, with `a` and `b` apart and overlapping. Each buffer has
// 4,096 elements, and `x` and `y` never overlap.
#include <stdio.h>
#include <string.h>

unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y);

static unsigned a[4100], b[4096];
static float x[4096], y[4096];

int main(void) {
  static const int sizes[][2] = {{0, 1},   {1, 3},  {3, 1},   {8, 2},   {17, 4}, {33, 1},
                                 {61, 16}, {64, 1}, {61, 16}, {63, 31}, {61, 16}};
  unsigned state = 1;
  for (int i = 0; i < 4096; i++) {
    a[i] = (state = state * 1664525 + 1013904223) >> 7;
    b[i] = (state = state * 1664525 + 1013904223) >> 9;
    x[i] = (state >> 20) * 0.001f;
    y[i] = (state & 1023) * 0.003f;
  }
  unsigned hash = 0;
  for (unsigned i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    hash = hash * 31 + kernel(sizes[i][0], sizes[i][1], a, i % 4 == 3 ? a + 2 : b, x, y);
  }
  for (int i = 0; i < 4096; i++) {
    unsigned bits[2];
    memcpy(bits, x + i, sizeof *x);
    memcpy(bits + 1, y + i, sizeof *y);
    hash = (hash * 33 + a[i]) * 33 + b[i] + (bits[0] ^ bits[1] * 7) + (hash >> 27);
  }
  printf("%x\n", hash);
}
