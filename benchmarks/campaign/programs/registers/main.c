// Calls `run`, whose callees the linker or the loader may replace with ones that use more
// registers.
#include <stdio.h>

long run(long a, long b, long c, long d);

static long digits(long x) {
  char text[32];
  return snprintf(text, sizeof text, "%ld %f", x, 1.5) + text[0];
}

long __wrap_port(long x) { return digits(x); }
long hook(long x) { return digits(x + 1); }

int main(void) {
  for (long i = 1; i < 20; i += 3) printf("%ld\n", run(i, i + 10, 3 * i, 7));
}
