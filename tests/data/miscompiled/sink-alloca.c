#define NOINLINE __attribute__((noinline))
#include <string.h>
volatile int n = 64;
NOINLINE void fill(char* p, int n, int c) {
  memset(p, c, n);
  __asm__ volatile("" ::: "memory");
}
NOINLINE int f(int n, int c) {
  char* p = __builtin_alloca(n);
  {
    char v[n];
    fill(v, n, 1);
    if (!c) return 'x';
    fill(p, n, 'x');
  }
  {
    char w[4 * n];
    fill(w, 4 * n, 2);
  }
  return *p;
}
int main(void) { return f(n, n) != 'x'; }
