#define NOINLINE __attribute__((noinline))
char table[256];
NOINLINE int f(char* middle, signed char i) { return middle[(signed char)(i + 3)]; }
int main(void) {
  volatile int i = 127;
  table[128 - 126] = 1;
  return f(table + 128, i) != 1;
}
