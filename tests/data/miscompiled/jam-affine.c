#define NOINLINE __attribute__((noinline))
int a[200], b[100][100];
NOINLINE void f(long n) {
  for (long i = 0; i < 100; i++)
    for (long j = 0; j < n; j++) a[i + j] = i;
}
int main(void) {
  volatile int n = 50;
  f(n);
  return a[1] != 1;
}
