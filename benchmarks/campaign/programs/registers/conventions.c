// Callees that keep other registers than usual.
// targets: x86-64 aarch64
// for: enable-ipra
long hook(long x);

#ifdef __x86_64__
#define FOREIGN ms_abi
#else
#define FOREIGN aarch64_vector_pcs
#endif

__attribute__((noinline, preserve_most)) static long most(long x) { return hook(x) + 1; }
__attribute__((noinline, preserve_none)) static long none(long x, long y) {
  return x * y + most(y);
}
__attribute__((noinline, FOREIGN)) static long foreign(long x, double y) { return hook(x) * y; }

long run(long a, long b, long c, long d) {
  const double scale = b * 0.5;
  return most(a) * b + none(c, d) * a + foreign(d, scale) * scale + c;
}
