// Local functions with unused, constant and indirect arguments, and one with an early way out.
// for: argpromotion deadargelim partial-inliner ipsccp globalopt rpo-function-attrs
// for: function-attrs
unsigned note(unsigned x);

struct pair {
  unsigned first, second;
};

static unsigned limit = 40, never_read;

__attribute__((noinline)) static unsigned add(const struct pair* pair, unsigned unused,
                                              unsigned scale) {
  never_read = scale;
  return pair->first * scale + pair->second;
}

__attribute__((noinline)) static unsigned peek(const unsigned* p) { return *p % limit; }

static void rarely(unsigned a, unsigned* p) {
  if (__builtin_expect(a > 9, 1)) return;
#pragma clang loop unroll(disable)
  for (unsigned i = 0; i < a; i++)
    p[i] = note(p[i + 1] + note(i)) / (note(a) | 1) + note(p[a]) % 77;
  note(note(a * 3) + note(p[7]) * note(p[8]) + note(p[9] / 5) + note(p[10] / 7) + note(p[11] / 9));
}

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  const struct pair pair = {a, b};
  rarely(a, p);
  rarely(b, p + 8);
  rarely(a ^ b, p + 16);
  return add(&pair, note(a), 3) + add(&pair, b, 3) + peek(p) + peek(p) + peek(&b);
}
