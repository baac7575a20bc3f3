// The other file's `hook` takes the place of this one.
// for: enable-ipra
__attribute__((weak)) long hook(long x) { return x; }

__attribute__((noinline)) static long twice(long x) { return *(volatile long*)&x * 2; }

long run(long a, long b, long c, long d) { return hook(a) * b + twice(c) * d + a; }
