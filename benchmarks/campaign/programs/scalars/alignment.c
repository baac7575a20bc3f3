// Accesses that are aligned better than their types say, and large constants in a loop.
// for: infer-alignment consthoist
unsigned note(unsigned x);

typedef unsigned Vector __attribute__((vector_size(16), aligned(1), may_alias));
typedef unsigned Word __attribute__((aligned(1), may_alias));

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  static unsigned store[64] __attribute__((aligned(16)));
  char* bytes = __builtin_assume_aligned(store + (a & 7) * 4, 16);
  *(Vector*)bytes += *(Vector*)(bytes + 16) + b;
  *(Word*)(bytes + 32) ^= *(Word*)bytes;
  unsigned long long sum = store[b & 31];
  for (unsigned long long i = 0; i < (b & 7); i++) {
    sum += note((i * 0x123456789abc + 0x7654321012345670) >> 20);
    if (sum & 1) sum ^= note((i * 0x123456789abd + 0x7654321012345678) >> 24);
  }
  return sum;
}
