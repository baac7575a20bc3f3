#define NOINLINE __attribute__((noinline))
int out[1000], in[1000], last[1];
NOINLINE void f(int* restrict p, int k) {
  for (int i = 0; i < 1000; i++)
    if (in[i]) p[0] = i;
  for (int i = 0; i < 1000; i++) out[i] = in[i] ? p[0] : k;
}
int main(void) {
  for (int i = 0; i < 1000; i++) in[i] = 1;
  f(last, 3);
  return out[0] != 999;
}
