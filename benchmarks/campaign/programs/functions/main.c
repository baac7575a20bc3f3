// Calls `run`, which prints what it can tell about its own functions.
#include <stdio.h>
#include <string.h>

void run(int n);

static unsigned long total;
static int calls;

void note(unsigned long x) { total = total * 31 + x; }
void show(const char* what, int value) { printf("%s: %d\n", what, value); }
int are_same(void* first, void* second) { return first == second; }
void* caller(void) { return __builtin_return_address(0); }
void read_key(char* key) { memset(key, 0x5a, 32); }

long system_call(long number, long fd, long length) {
  calls++;
  return number + fd + length;
}

int main(void) {
  for (int n = 3; n < 6; n++) run(n);
  printf("%lu %d\n", total, calls);
}
