// Comparisons that earlier ones settle, and hints on which way they go.
// for: constraint-elimination without-constraint-elimination correlated-propagation
// for: without-correlated-propagation lower-expect without-lower-expect lower-constant-intrinsics
// for: sink mergereturn
unsigned note(unsigned x);

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  const unsigned c = p[1];
  if (a < b && b < c) {
    if (a < c)
      note(1);
    else
      note(2);
  }
  if (__builtin_expect(a < 10, 0)) {
    note((int)a / 4 + (int)a % 3);
    if (a > 20) note(3);
  } else if (__builtin_expect(b & 1, 1)) {
    note(b);
  } else {
    p[2] = note(c) * 3;
  }
  if (__builtin_constant_p(p[3])) p[3] += 0;
  if (__builtin_object_size(p, 0) > 16) b += p[3];
  if (note(a) == 12345) __builtin_abort();
  if (note(b) == 54321) __builtin_trap();
  const unsigned late = a * b + c / 7;
  if (note(a) & 1) return late;
  return b;
}
