// Clang inlines `hook`, so the executable's does not take its place.
// for: inlining advice level partial-inliner inline-threshold
// flags: -fPIC
// link: shared
long hook(long x) { return *(volatile long*)&x + 1; }

long run(long a, long b, long c, long d) { return hook(a) * b + hook(c) * d + a; }
