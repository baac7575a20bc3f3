// A call hands the slot over.
// specialize: drain|0=8;1=16;2:8;3:64
// for: specialize
void await(_Atomic int* count, int value);

int drain(int messages, int words, _Atomic int* counts, const int* slot) {
  int sum = 0;
  for (int i = 0; i < messages; i++) {
    await(counts, i + 1);
    for (int w = 0; w < words; w++) sum += slot[w];
    counts[1] = i + 1;
  }
  return sum;
}
