#include <stdio.h>
#include <string.h>

#include "pack.h"

static int failures;

static void expect(int holds, const char* what) {
  if (!holds) printf("FAILED: %s\n", what);
  failures += !holds;
}

int main(void) {
  expect(adler32((const uint8_t*)"Wikipedia", 9) == 0x11e60398, "adler32");
  const uint8_t ramp[] = {1, 2, 3, 4, 5};
  expect(correlate(ramp, 3, ramp, 3) == 60, "correlate");

  uint8_t data[3000], packed[2 * sizeof data + 16], back[sizeof data];
  for (size_t i = 0; i < sizeof data; i++) data[i] = (uint8_t)(i * i % 251 + i / 700);
  for (size_t size = 0; size <= sizeof data; size += 100) {
    const size_t packed_size = pack(data, size, packed);
    expect(unpack(packed, packed_size, back) == size && !memcmp(data, back, size), "round trip");
    expect(size < 1000 || packed_size < size, "packing");
  }
  printf("%d failures\n", failures);
  return failures != 0;
}
