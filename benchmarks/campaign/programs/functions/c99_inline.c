// `mix` has no external definition, so the program links only if it is inlined. `labs` has one.
// for: elim-avail-extern always-inline
void note(unsigned long x);

inline __attribute__((always_inline)) unsigned mix(unsigned a, unsigned b) {
  a = a * 31 + (b >> 3);
  b = b * 17 + (a >> 5);
  return (a ^ b / 7) * (b ^ a % 13);
}

inline __attribute__((always_inline)) unsigned mix_twice(unsigned a) { return mix(mix(a, 1), a); }

inline int toascii(int c) { return c & 0x7f; }

void run(int n) {
  note(mix(n, 1) + mix(9, n));
  for (int i = 0; i < n; i++) note(mix_twice(i) + mix(n, i) + toascii(i * 77));
}
