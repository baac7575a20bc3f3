#define NOINLINE __attribute__((noinline))
int buf[64] __attribute__((aligned(16)));
NOINLINE int f(int* p, int i) { return p[i] + *(int*)((long*)p + (i + 1)) * 100; }
int main(void) {
  for (int i = 0; i < 64; i++) buf[i] = i;
  return f(buf, 8) != 1808;
}
