// Acquiring the count hands the slot over, although the two do not overlap.
// specialize: drain|0=8;1=16;2:8;3:64
// for: specialize
#include <stdatomic.h>

int drain(int messages, int words, _Atomic int* counts, const int* slot) {
  int sum = 0;
  for (int i = 0; i < messages; i++) {
    while (atomic_load_explicit(&counts[0], memory_order_acquire) <= i) continue;
    for (int w = 0; w < words; w++) sum += slot[w];
    atomic_store_explicit(&counts[1], i + 1, memory_order_release);
  }
  return sum;
}
