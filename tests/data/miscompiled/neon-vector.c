#define NOINLINE __attribute__((noinline))
typedef float V __attribute__((vector_size(16)));
NOINLINE V f(V a, V b) { return a + b; }
int main(void) {
  volatile float t = 1e-40f;
  V a = {t, t, t, t};
  return f(a, a)[0] != 0;
}
