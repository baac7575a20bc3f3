// The same instructions in several functions, for the outliner, and addresses that share a base.
// for: enable-machine-outliner disable-x86-lea-opt
unsigned note(unsigned x);

struct record {
  unsigned key, left, right, count, extra;
};

#define ROUND(name, constant)                                                        \
  __attribute__((noinline)) static unsigned name(volatile unsigned* p, unsigned a) { \
    p[1] = p[2] * 3 + p[3];                                                          \
    p[4] = p[5] ^ p[6] >> 2;                                                         \
    p[7] = p[8] - p[9] * 5;                                                          \
    p[10] += p[11];                                                                  \
    p[12] |= p[13];                                                                  \
    return a * constant;                                                             \
  }
ROUND(first, 11)
ROUND(second, 13)
ROUND(third, 19)

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  struct record* records = (struct record*)p;
  struct record* r = &records[a % 12];
  if (r->key & 1) {
    r->left += note((unsigned)((char*)&r->right - (char*)p));
    r->count++;
  }
  r->extra ^= r->right;
  return note(first(p, a) + second(p, b) + third(p, a ^ b));
}
