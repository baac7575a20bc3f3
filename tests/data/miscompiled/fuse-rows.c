#define NOINLINE __attribute__((noinline))
int a[100][100], b[100][100], s[100];
NOINLINE void f(void) {
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < 100; j++) s[j] += a[i][j];
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < 100; j++) b[i][j] = a[i][j] + s[j];
}
int main(void) {
  for (int i = 0; i < 100; i++) a[i][0] = 1;
  f();
  return b[0][0] != 101;
}
