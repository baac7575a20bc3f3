// Copies through temporaries, stores that are overwritten, and zeros side by side.
// for: memcpyopt without-memcpyopt dse without-dse no-red-zone no-float infer-alignment inferattrs
#include <string.h>

void note_buffer(const unsigned* p, int count);

struct block {
  unsigned words[24];
};

__attribute__((noinline)) static unsigned leaf(unsigned a) {
  volatile unsigned local[8];
  for (int i = 0; i < 8; i++) local[i] = a * i;
  return local[a & 7];
}

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  struct block first, second;
  memcpy(&first, p, sizeof first);
  second = first;
  memcpy(p + 32, &second, sizeof second);
  unsigned local[16] __attribute__((aligned(16)));
  memset(local, 1, sizeof local);
  local[0] = local[1] = local[2] = local[3] = local[4] = local[5] = local[6] = local[7] = 0;
  local[9] = a;
  if (b & 1) local[10] = b;
  local[9] = leaf(b);
  note_buffer(local, 16);
  p[0] = a;
  if (a & 2) local[1] = 5;
  p[0] = b;
  return p[33];
}
