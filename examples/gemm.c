// c += a * b, for square matrices.
#include <stdint.h>

void gemm(int64_t n, const float* a, const float* b, float* c) {
  for (int64_t i = 0; i < n; i++) {
    for (int64_t k = 0; k < n; k++) {
      for (int64_t j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
}
