// A function that ends by calling itself.
// for: tailcallelim without-tailcallelim no-tail-calls
unsigned note(unsigned x);

unsigned descend(unsigned left, unsigned sum) {
  if (left == 0) return sum;
  if (note(left) & 4) return descend(left - 1, sum * 3);
  return descend(left - 1, sum + left);
}
