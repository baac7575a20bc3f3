// The buffer's size is known only once the pointer is in a register.
// flags: -D_FORTIFY_SOURCE=2
#include <string.h>

void use(char* text);

static struct {
  char name[12];
} record;
char spare[200];

void copy(const char* text, unsigned long length) {
  char* to = record.name;
  for (int round = 0; round < 2; round++) {
    memcpy(to, text, length);
    use(to);
  }
}
