// Prints a hash of every bit that `map` writes.
#include <stdio.h>
#include <string.h>

void map(int n, int k, const double* x, double* y);

int main(void) {
  static double x[256], y[256];
  unsigned long long state = 1, hash = 0;
  for (int round = 0; round < 6; round++) {
    for (int i = 0; i < 256; i++) {
      state = state * 6364136223846793005 + 1442695040888963407;
      x[i] = 0.5 + (state >> 11) * 0x1p-51;
    }
    // pow rounds its square and its reciprocal otherwise than a product and a quotient do.
    x[round] = 0x1.e8bfe055baab5p+0;
    map(round == 0 ? 61 : 256, round == 0 ? 3 : 2, x, y);
    for (int i = 0; i < 256; i++) {
      unsigned long long bits;
      memcpy(&bits, &y[i], sizeof bits);
      hash = (hash ^ bits) * 0x100000001b3 + (hash >> 40);
    }
  }
  printf("%llx\n", hash);
}
