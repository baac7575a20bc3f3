typedef long (*op)(long, long);
extern op tab[2];
static long same(long r) { return r; }
long f(long n, long s) {
  if (n <= 0) return s;
  if (n == 7) return tab[0](n - 1, s + 1);
  return same(tab[n & 1](n - 1, s + 1));
}
