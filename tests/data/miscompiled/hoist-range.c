#define NOINLINE __attribute__((noinline))
volatile int zero;
int seen;
NOINLINE void use(int n) { seen = n; }
NOINLINE int f(unsigned x) {
  if (x & 1) {
    use(__builtin_popcount(x));
    return 5;
  }
  return __builtin_popcount(x);
}
int main(void) { return f(zero) != 0; }
