#define NOINLINE __attribute__((noinline))
int a[200], at[100][100];
NOINLINE void f(void) {
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < 100; j++) a[at[i][j]] = i;
}
int main(void) {
  at[0][1] = at[1][0] = 5;
  f();
  return a[5] != 1;
}
