// The linker sends the calls of `port` elsewhere.
// wrap: port
// for: enable-ipra
__attribute__((noinline)) long port(long x) { return *(volatile long*)&x + 1; }

long run(long a, long b, long c, long d) { return port(a) * b + c - d; }
