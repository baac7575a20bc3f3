// Narrow and wide elements in one loop, with long vectors and an epilogue.
// specialize: kernel|0=61;1=16;2:16384;3:16384;4:16384;5:16384
// for: vectorizer-maximize-bandwidth enable-epilogue-vectorization
// for: epilogue-vectorization-minimum-VF epilogue-vectorization-force-VF fold-tail unroll-runtime bits
unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  unsigned char* bytes = (unsigned char*)b;
  unsigned sum = 0;
  for (int i = 0; i < n * m + 5; i++) sum += bytes[i] * 3;
  for (int i = 0; i < n * 7; i++) bytes[i] = bytes[i] * 5 + m;
  return sum;
}
