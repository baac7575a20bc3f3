// With `require` out of line, the back end would divide before it.
#include <stdlib.h>

int numbers[] = {7, 0, 1};

static void require(void) {
  if (numbers[1] == 0) exit(0);
}

__attribute__((noinline)) int share(const int* parts) {
  const int total = parts[0], count = parts[1];
  require();
  return total / count + parts[2];
}

int main(void) { return share(numbers) | 1; }
