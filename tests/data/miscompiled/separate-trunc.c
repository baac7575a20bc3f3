#define NOINLINE __attribute__((noinline))
char table[512];
NOINLINE int f(char* p, int i) { return p[(signed char)((i & 127) + 3)]; }
int main(void) {
  volatile int i = 127;
  table[128 - 126] = 1;
  return f(table + 128, i) != 1;
}
