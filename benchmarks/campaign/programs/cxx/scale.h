#pragma once

// Each file has its own flags, so this must never be shared between them.
inline __attribute__((always_inline)) unsigned Scale(unsigned x) {
#ifdef WIDE
  x *= 8;
#endif
  for (unsigned i = 0; i < x % 5; ++i) x = x * 33 + x / 7;
  return x % 1009 + (x >> 4) / 3;
}
