// Trip counts on both sides of the limits for full unrolling.
// for: unroll-threshold unroll-full-max-count unroll-up-to loop-unroll-full
// for: without-loop-unroll-full without-loop-unroll
// for: loop level
unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  unsigned hash = n;
  for (int i = 0; i < 4; i++) hash = hash * 9 + a[i];
  for (int i = 0; i < 14; i++)
    hash = (hash ^ a[i]) / (m + i) + (hash << 7) + b[hash & 63] % (i + 3) +
           a[hash >> 24] * (hash >> i) + (b[i] > hash ? i : m);
  for (int i = 0; i < 40; i++) hash = (hash ^ b[i]) * 16777619 + (hash >> 9) + i;
  for (int i = 0; i < 100; i++) hash = hash * 33 + (a[i] ^ hash >> 5);
  return hash;
}
