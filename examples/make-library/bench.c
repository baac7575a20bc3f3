#include <stdio.h>

#include "pack.h"

enum { SIZE = 1 << 18, WINDOW = 12 };

static uint8_t data[SIZE + WINDOW], packed[2 * SIZE + 16];

int main(void) {
  for (size_t i = 0; i < SIZE; i++) data[i] = (uint8_t)(i * i % 251 + i / 700);
  uint32_t total = 0;
  for (int round = 0; round < 16; round++) {
    total += correlate(data, SIZE, data + round, WINDOW);
    total += adler32(packed, pack(data, SIZE, packed));
  }
  printf("%u\n", total);
}
