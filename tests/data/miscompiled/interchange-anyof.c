#define NOINLINE __attribute__((noinline))
int a[100][100];
NOINLINE int f(void) {
  int r = -1;
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < 100; j++) r = a[j][i] == 1 ? i : r;
  return r;
}
int main(void) {
  a[0][7] = a[7][0] = 1;
  return f() != 7;
}
