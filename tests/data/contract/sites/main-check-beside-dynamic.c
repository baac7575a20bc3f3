#include <stdio.h>
#include <unistd.h>
void f(const char*, const char*);
void use(char* a, char* b) {
  puts("overflowed");
  fflush(0);
  _exit(0);
}
int main() { f("a", "0123456789abcdefgh"); }
