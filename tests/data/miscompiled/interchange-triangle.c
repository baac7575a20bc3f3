#define NOINLINE __attribute__((noinline))
long a[100][100];
NOINLINE void f(long n) {
  for (long i = 1; i < 100; i++) {
    long j = 0;
    do a[j][i] += 1;
    while ((++j < i) & (j < n));
  }
}
int main(void) {
  f(90);
  long s = 0;
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < 100; j++) s += ((volatile long*)a[i])[j];
  return s != 4905;
}
