// The states of a machine, which call each other.
// for: no-tail-calls without-tailcallelim
unsigned note(unsigned x);
unsigned descend(unsigned left, unsigned sum);
static unsigned odd(unsigned left, unsigned sum);

__attribute__((noinline)) static unsigned even(unsigned left, unsigned sum) {
  if (left == 0) return sum;
  return note(sum) & 2 ? odd(left - 1, sum + 7) : descend(left - 1, sum + 1);
}

static unsigned odd(unsigned left, unsigned sum) {
  if (left == 0) return sum + 1;
  if (note(left) & 8) return even(left - 1, sum * 5);
  return descend(left - 1, sum ^ left);
}

unsigned descend(unsigned left, unsigned sum) {
  if (left == 0) return sum + 2;
  return note(left + sum) & 4 ? even(left - 1, sum + 3) : odd(left - 1, sum - 9);
}
