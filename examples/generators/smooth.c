// One whole program in one file, with sizes that are known only when it runs.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void smooth(int64_t n, int64_t width, const float* in, float* out) {
  for (int64_t i = 0; i + width <= n; i++) {
    float sum = 0;
    for (int64_t j = 0; j < width; j++) sum += in[i + j];
    out[i] = sum / width;
  }
}

int main(int argc, char** argv) {
  if (argc != 3) return fputs("usage: smooth LENGTH WIDTH\n", stderr), 2;
  const int64_t n = atoll(argv[1]), width = atoll(argv[2]);
  float* values = calloc(2 * n, sizeof(float));
  for (int64_t i = 0; i < n; i++) values[i] = fabsf(sinf(i));
  for (int round = 0; round < 200; round++)
    smooth(n, width, values + round % 2 * n, values + (round + 1) % 2 * n);
  printf("%.6f\n", values[n / 2]);
  free(values);
}
