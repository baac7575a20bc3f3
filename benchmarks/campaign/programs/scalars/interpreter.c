// A computed goto, whose jump is copied to the end of each case.
// for: skip-early-tailduplication skip-tailduplication
unsigned note(unsigned x);

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  static const void* const cases[] = {&&add, &&mix, &&store, &&call, &&shift, &&end};
  unsigned step = 0;
next:
  goto* cases[step++ < 8 ? (a + p[step]) % 5 : 5];
add:
  b += a;
  goto next;
mix:
  a ^= b * 7;
  goto next;
store:
  p[b & 31] = a;
  goto next;
call:
  b = note(b);
  goto next;
shift:
  a >>= 1;
  goto next;
end:
  return a + b;
}
