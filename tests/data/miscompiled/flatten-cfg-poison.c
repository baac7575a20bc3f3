#define NOINLINE __attribute__((noinline))
int hits;
volatile unsigned v = 1;
NOINLINE void hit(void) { hits++; }
static void test(int n, unsigned x) {
  if (n >= 32 || (x << n) > 5) hit();
}
int main(void) {
  test(40, v);
  return hits != 1;
}
