#define NOINLINE __attribute__((noinline))
int a[40000];
NOINLINE void f(int* p, int n, int m) {
  for (int i = 0; i < n; i++) {
    int t = a[0];
    for (int j = 0; j < m; j++) p[i * m + j] += t;
  }
}
int main(void) {
  volatile int n = 3;
  a[0] = 1;
  f(a, n, n);
  return a[1] != 1;
}
