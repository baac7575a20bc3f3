// A union's member changes with each store, so the last store has to stay the last.
__attribute__((noinline)) void fill(int* whole, float* real, long trips, long stop) {
  for (long i = 0; i < trips; i++) {
    *whole = 5;
    *real = 6;
    if (i & stop) return;
    *real = 7;
    *whole = 8;
  }
}
volatile long one = 1;
int main(void) {
  union {
    int whole;
    float real;
  } cell;
  fill(&cell.whole, &cell.real, one, one);
  if (cell.whole != 8) return 1;
  fill(&cell.whole, &cell.real, one + 1, one);
  return cell.real != 6;
}
