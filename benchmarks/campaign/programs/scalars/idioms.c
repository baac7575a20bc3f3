// Bit tricks and comparisons of short strings, which only aggressive-instcombine recognises.
// for: aggressive-instcombine without-aggressive-instcombine without-bdce without-memcpyopt
#include <string.h>

unsigned note(unsigned x);

static unsigned ones(unsigned x) {
  x -= x >> 1 & 0x55555555;
  x = (x & 0x33333333) + (x >> 2 & 0x33333333);
  return ((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

static unsigned rotated(unsigned x, unsigned n) { return n == 0 ? x : x << n | x >> (32 - n); }

struct Block {
  unsigned words[12];
};

static struct Block doubled(struct Block block) {
  block.words[3] *= 2;
  return block;
}

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  const char name[] = {(char)('a' + a % 2), (char)('a' + b % 2), 0};
  const char* volatile text = name;
  unsigned sum = note(ones(a ^ p[1])) + note(rotated(b, a & 31));
  sum += note((a >> 3 | a >> 7 | a >> 11 | a) & 1) + note((b >> 2 & b >> 9 & b >> 5) & 1);
  sum += note(strcmp(text, "ab") == 0) + note(memchr("xay", text[0], 3) != 0);
  struct Block first, second;
  memcpy(&first, p, sizeof first);
  second = doubled(first);
  memcpy(p, &second, sizeof second);
  p[4] = p[5] = p[6] = p[7] = p[8] = 0;
  return sum + note(((a | 0xff00) + (b << 16)) & 0xff);
}
