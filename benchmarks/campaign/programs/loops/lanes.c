// Straight code on neighbouring elements, and explicit vectors.
// for: slp-vectorizer without-slp-vectorizer slp-threshold vector-combine without-vector-combine
// for: scalarizer
// for: skip-twoaddressinstruction
typedef unsigned Vector __attribute__((vector_size(16), aligned(4), may_alias));

unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  const unsigned p = a[0], q = a[1], r = a[2], s = a[3];
  b[8] = p * 3 + n;
  b[9] = q * 5 + n;
  b[10] = r * 7 + n;
  b[11] = s * 9 + n;
  Vector v = *(Vector*)(a + 4), w = *(Vector*)(b + 12);
  for (int i = 0; i < m; i++) v = v * w + __builtin_shufflevector(v, w, 1, 0, 7, 2);
  *(Vector*)(a + 16) = v;
  const Vector one = {n}, two = {m};
  *(Vector*)(a + 20) = one + two;
  return (v[0] + w[0]) ^ (v[1] + w[1]) ^ (*(Vector*)(a + 32))[n & 3];
}
