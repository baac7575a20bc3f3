// Repeated calls that may be joined once their callees are known to only read.
// for: inferattrs function-attrs
unsigned note(unsigned x);
__SIZE_TYPE__ strlen(const char* text);

__attribute__((noinline)) static unsigned peek(const unsigned* p) { return p[0] * 3 + p[1]; }

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  p[9] = 0;
  const char* text = (const char*)(p + (a & 7));
  unsigned sum = peek(p) * a;
  sum += peek(p);
  sum += strlen(text) * b;
  sum ^= strlen(text);
  for (unsigned i = 0; i < (b & 3); i++) sum = sum * 3 + peek(p + 2);
  return note(sum);
}
