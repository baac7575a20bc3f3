#include "logger.h"

static uint16_t checksum(const uint8_t* bytes, size_t size) {
  uint16_t sum = 0xffff;
  for (size_t i = 0; i < size; i++) {
    sum ^= (uint16_t)(bytes[i] << 8);
    for (int bit = 0; bit < 8; bit++) sum = (uint16_t)(sum & 0x8000 ? sum << 1 ^ 0x1021 : sum << 1);
  }
  return sum;
}

size_t write_frame(const int16_t* values, size_t count, uint8_t* frame) {
  size_t size = 0;
  for (size_t i = 0; i < count; i++) {
    const int32_t step = values[i] - (i > 0 ? values[i - 1] : 0);
    uint32_t code = (uint32_t)(step < 0 ? -2 * step - 1 : 2 * step);
    for (; code >= 0x80; code >>= 7) frame[size++] = (uint8_t)(code | 0x80);
    frame[size++] = (uint8_t)code;
  }
  const uint16_t sum = checksum(frame, size);
  frame[size++] = (uint8_t)(sum >> 8);
  frame[size++] = (uint8_t)sum;
  return size;
}

bool read_frame(const uint8_t* frame, size_t size, int16_t* values, size_t count) {
  if (size < 2 || checksum(frame, size) != 0) return false;
  const uint8_t* end = frame + size - 2;
  int32_t value = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t code = 0;
    for (int shift = 0;; shift += 7) {
      if (frame == end || shift > 14) return false;
      code |= (uint32_t)(*frame & 0x7f) << shift;
      if (*frame++ < 0x80) break;
    }
    value += code & 1 ? -(int32_t)(code / 2) - 1 : (int32_t)(code / 2);
    values[i] = (int16_t)value;
  }
  return frame == end;
}
