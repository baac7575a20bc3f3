// Functions that share state and identity, which must survive being optimised apart.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

static int counter;
static const int table[] = {3, 1, 4, 1, 5};
static jmp_buf way_out;

static int next_value(void) {
  static int calls;
  return table[calls++ % 5] + counter++;
}
static const int* table_address(void) { return table; }
static int (*own_pointer(void))(void) { return next_value; }
static int is_odd(int n);
static int is_even(int n) { return n == 0 || is_odd(n - 1); }
static int is_odd(int n) { return n != 0 && is_even(n - 1); }
__attribute__((weak)) int fallback(void) { return 7; }
int other_name(void) __attribute__((alias("fallback")));
__attribute__((constructor)) static void begin(void) { counter = 100; }
static void leave(void) { longjmp(way_out, 1); }

static int sum(int count, ...) {
  va_list list;
  va_start(list, count);
  int total = 0;
  while (count-- > 0) total += va_arg(list, int);
  va_end(list);
  return total;
}

int main(int argc, char** argv) {
  for (int i = 0; i < 7; i++) printf("%d ", i % 2 ? next_value() : own_pointer()());
  printf("%d %d %d\n", counter, table_address() == table, own_pointer() == next_value);
  printf("%d %d %d\n", is_even(argc + 9), other_name(), sum(3, argc, 2, 3));
  if (setjmp(way_out) == 0) leave();
  puts("back");
}
