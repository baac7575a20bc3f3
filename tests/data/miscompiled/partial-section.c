#define NOINLINE __attribute__((noinline))
// Right when none of f's code is outside its section.
volatile int one = 1;
int g, outside;
extern char __start_fast[], __stop_fast[];
NOINLINE void work(int n) {
  char* r = __builtin_return_address(0);
  g += n;
  outside |= r < __start_fast || r > __stop_fast;
}
__attribute__((section("fast"))) void f(int n) {
  if (__builtin_expect(n == 0, 1)) return;
#define W  \
  work(1); \
  work(2); \
  work(3); \
  work(4); \
  work(5); \
  work(6); \
  work(7); \
  work(8);
  W W W W g++;
}
NOINLINE __attribute__((section("fast"))) void a(void) {
  f(one);
  g++;
}
int main(void) {
  a();
  return outside;
}
