static long long quot(long long a, long long b) { return a / b; }
__attribute__((section(".ram"))) long long d(long long a) {
  long long t = 0;
  for (int i = 0; i < 2; i++) t += a / (i ? 4 : 8);
  return t;
}
__attribute__((section(".ram"))) unsigned long long e(unsigned long long a, int k) {
  unsigned long long n = 16;
  return a / n;
}
