#include "pack.h"

uint32_t adler32(const uint8_t* data, size_t size) {
  uint32_t low = 1, high = 0;
  while (size > 0) {
    size_t run = size < 5552 ? size : 5552;  // The longest whose sums cannot overflow.
    for (size -= run; run > 0; run--) {
      low += *data++;
      high += low;
    }
    low %= 65521;
    high %= 65521;
  }
  return high << 16 | low;
}

uint32_t correlate(const uint8_t* data, size_t count, const uint8_t* pattern, int window) {
  uint32_t total = 0;
  for (size_t place = 0; place < count; place++) {
    for (int i = 0; i < window; i++) total += data[place + i] * pattern[i];
  }
  return total;
}
