#include <string.h>
static void put(char* d, const char* s) { strcpy(d, s); }
void use(char*, char*);
void f(const char* x, const char* y) {
  char a[16], b[16];
  strcpy(a, x);
  use(a, 0);
  put(b, y);
  use(a, b);
  put(b, x);
  use(a, b);
  put(a, y);
  use(b, a);
  put(a, x);
  use(b, a);
}
