// No tail call as written: clang makes it a loop by keeping the sum.
unsigned note(unsigned x);

unsigned descend(unsigned left, unsigned sum) {
  if (left == 0) return sum;
  return note(left) + descend(left - 1, sum);
}
