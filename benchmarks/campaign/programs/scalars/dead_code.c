// Calls whose results nobody uses, and a function that only dead code calls.
// for: dce adce bdce globaldce instsimplify sccp
unsigned note(unsigned x);

__attribute__((const, noinline)) static unsigned cube(unsigned x) { return x * x * x; }

static unsigned trace(unsigned x) { return note(x) + note(x / 3); }

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  int is_traced = 0;
  if (is_traced) b += trace(a);
  (void)cube(a);
  unsigned unused = cube(b);
  for (unsigned i = 0; i < (a & 7); i++) {
    if (p[i] & 1) unused += cube(i);
    b = note(b + p[i]);
  }
  return (b | cube(a + 1) << 16) & 0xffff;
}
