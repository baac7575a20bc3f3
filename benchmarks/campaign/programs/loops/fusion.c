// Neighbouring loops with one trip count. The last may not join the others.
static unsigned first[1024], second[1024], third[1024];

unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  for (long i = 0; i < 1000; i++) first[i] = first[i] * 3 + n;
  for (long i = 0; i < 1000; i++) second[i] = second[i] * 5 + (m ^ i);
  for (long i = 0; i < 1000; i++) third[i] += second[i + 1];
  return first[n] + second[m] + third[n + m];
}
