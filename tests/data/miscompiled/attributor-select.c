#define NOINLINE __attribute__((noinline))
int g;
NOINLINE void set(int* p, int c) { *(c ? p : &g) = 3; }
int main(void) {
  int x = 0;
  set(&x, 0);
  return g != 3;
}
