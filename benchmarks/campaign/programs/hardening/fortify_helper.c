// The buffer's size is known only once the helper is inlined.
// flags: -D_FORTIFY_SOURCE=2
// for: inlining opening lower-constant-intrinsics always-inline
#include <string.h>

void use(char* text);

static void join(char* to, const char* folder, const char* file) {
  strcpy(to, folder);
  strcat(to, file);
}

void copy(const char* text, unsigned long length) {
  char path[16];
  join(path, "logs/", text);
  use(path);
}
