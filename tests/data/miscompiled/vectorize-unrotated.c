// The last pair ends where the mapping does, so a load of the gap after it faults.
#include <sys/mman.h>
enum { kPairs = 128, kBytes = 1 << 16 };
double sums[kPairs];
__attribute__((noinline)) void add_pairs(double* restrict to, const double* restrict from) {
  for (int i = 0; i < kPairs; i++) to[i] = from[4 * i] + from[4 * i + 1];
}
int main(void) {
  char* start = mmap(0, 2 * kBytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + kBytes, kBytes, PROT_NONE);
  add_pairs(sums, (double*)(start + kBytes) - (4 * kPairs - 2));
  return 0;
}
