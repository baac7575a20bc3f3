// At -Oz clang leaves `hook` out of line, so the executable's takes its place.
// for: inlining advice level partial-inliner inline-threshold
// flags: -fPIC
// link: shared
static volatile long sink;

long hook(long x) {
  if (x == 0) return 7;
  for (int i = 0; i < (x & 3); i++) sink += x * sink + i;
  return sink ^ x;
}

long run(long a, long b, long c, long d) { return hook(a) * b + hook(c) * d + a; }
