#include "pack.h"

uint8_t* put_varint(uint8_t* out, uint64_t value) {
  for (; value >= 128; value >>= 7) *out++ = (uint8_t)(value | 128);
  *out++ = (uint8_t)value;
  return out;
}

const uint8_t* get_varint(const uint8_t* in, uint64_t* value) {
  *value = 0;
  for (int shift = 0;; shift += 7) {
    *value |= (uint64_t)(*in & 127) << shift;
    if (*in++ < 128) return in;
  }
}
