// An interpreter that jumps from handler to handler through a table.
// for: no-tail-calls rpo-function-attrs
typedef unsigned Step(unsigned left, unsigned sum);
extern Step* volatile next_step;
unsigned note(unsigned x);

static unsigned add(unsigned left, unsigned sum) { return next_step(left, sum + note(left)); }
static unsigned shift(unsigned left, unsigned sum) { return next_step(left, sum << 1 | 1); }
static unsigned flip(unsigned left, unsigned sum) { return next_step(left, ~note(sum)); }
static Step* const handlers[] = {add, shift, flip, add};

unsigned descend(unsigned left, unsigned sum) {
  return left == 0 ? sum : handlers[(left ^ sum >> 3) & 3](left - 1, sum);
}
