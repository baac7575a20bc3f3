#include <stdlib.h>
#include <string.h>
static void put(char* d, const char* s) { strcpy(d, s); }
void use(char*, char*);
void f(const char* x, const char* y) {
  char *a = malloc(strlen(x) + 1), b[16];
  strcpy(a, y + 17);
  put(b, y);
  use(a, b);
}
