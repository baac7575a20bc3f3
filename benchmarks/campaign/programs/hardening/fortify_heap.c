// The size is known only at run time, from an allocation in a helper.
// flags: -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3
#include <stdlib.h>
#include <string.h>

void use(char* text);

static char* make(unsigned long length) { return malloc(length % 16 + 8); }

void copy(const char* text, unsigned long length) {
  char* to = make(length);
  memcpy(to, text, length);
  use(to);
}
