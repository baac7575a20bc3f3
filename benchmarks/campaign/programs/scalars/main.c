// Calls `compute` with many arguments. `p` has 64 elements.
#include <stdarg.h>
#include <stdio.h>

unsigned compute(unsigned a, unsigned b, unsigned* p);

static unsigned hash;

unsigned note(unsigned x) { return hash = (hash ^ x) * 16777619 + (hash >> 13); }

unsigned note_all(int count, ...) {
  va_list values;
  va_start(values, count);
  while (count-- > 0) note(va_arg(values, unsigned));
  va_end(values);
  return hash;
}

void note_buffer(const unsigned* p, int count) {
  while (count-- > 0) note(*p++);
}

int main(void) {
  static unsigned p[64];
  unsigned state = 1;
  for (int i = 0; i < 300; i++) {
    state = state * 1664525 + 1013904223;
    p[i % 64] += state >> 5;
    note(compute(i % 3 ? state >> (i % 31) : i / 3 % 12, i % 5 ? state * state >> (i % 29) : i % 7,
                 p));
  }
  note_buffer(p, 64);
  printf("%x\n", hash);
}
