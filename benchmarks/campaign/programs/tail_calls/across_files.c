// The cycle closes in the other file, and passes through a helper with a local variable.
// for: tailcallelim
unsigned note(unsigned x);
unsigned bounce(unsigned left, unsigned sum);

static void step(unsigned* sum, unsigned left) { *sum += note(left) >> 2; }

unsigned descend(unsigned left, unsigned sum) {
  unsigned result = sum;
  if (left > 0) {
    step(&result, left);
    result = bounce(left - 1, result);
  }
  return result;
}
