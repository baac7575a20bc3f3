// On x86-64 a result that nobody uses must still be popped off the x87 stack.
// for: enable-ipra
struct moments {
  long double sum, squares;
  long count;
};

__attribute__((noinline)) long double add(struct moments* m, double x) {
  m->sum += x;
  m->squares += (long double)x * x;
  return m->sum / ++m->count;
}

long run(long a, long b, long c, long d) {
  struct moments m = {0};
  for (long i = 0; i < b; i++) add(&m, a + i * d);
  return (long)(m.sum * c + m.squares);
}
