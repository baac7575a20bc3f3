#define NOINLINE __attribute__((noinline))
long a[100][100], ticket;
NOINLINE void f(void) {
  for (long i = 0; i < 100; i++)
    for (long j = 0; j < 100; j++) a[j][i] = __atomic_fetch_add(&ticket, 1, __ATOMIC_RELAXED);
}
int main(void) {
  f();
  return a[1][0] != 1;
}
