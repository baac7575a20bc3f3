// Another scheduler, or ARM's call to a library, would divide before `stop` is called.
#include <stdlib.h>

volatile int stops = 1;

__attribute__((noinline)) void stop(void) {
  if (stops) exit(0);
}

__attribute__((noinline)) int rest(int a, int b) {
  stop();
  return a % b;
}

volatile int zero = 0;

int main(void) { return rest(7, zero) | 1; }
