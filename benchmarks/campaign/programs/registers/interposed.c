// The loader binds `hook` to the executable's.
// flags: -fPIC
// link: shared
__attribute__((noinline)) long hook(long x) { return *(volatile long*)&x + 1; }

__attribute__((noinline)) static long twice(long x) { return *(volatile long*)&x * 2; }

long run(long a, long b, long c, long d) { return hook(a) * b + twice(c) * d + a; }
