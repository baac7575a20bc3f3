#include <string.h>

#include "pack.h"

enum { SLOTS = 4096, SHORTEST = 4 };

static uint32_t slot_of(const uint8_t* at) {
  uint32_t word;
  memcpy(&word, at, sizeof word);
  return word * 2654435761u >> 20;
}

static uint8_t* put_literals(uint8_t* out, const uint8_t* from, size_t count) {
  out = put_varint(out, count);
  memcpy(out, from, count);
  return out + count;
}

size_t pack(const uint8_t* data, size_t size, uint8_t* out) {
  size_t latest[SLOTS] = {0};
  uint8_t* end = out;
  size_t done = 0;
  for (size_t at = 1; at + SHORTEST <= size; at++) {
    const size_t earlier = latest[slot_of(data + at)];
    latest[slot_of(data + at)] = at;
    size_t length = 0;
    while (at + length < size && data[earlier + length] == data[at + length]) length++;
    if (length < SHORTEST) continue;
    end = put_literals(end, data + done, at - done);
    end = put_varint(put_varint(end, at - earlier), length);
    done = at + length;
    at = done - 1;
  }
  return put_literals(end, data + done, size - done) - out;
}

size_t unpack(const uint8_t* packed, size_t size, uint8_t* out) {
  const uint8_t* end = packed + size;
  for (size_t done = 0;;) {
    uint64_t count, distance;
    packed = get_varint(packed, &count);
    memcpy(out + done, packed, count);
    done += count;
    packed += count;
    if (packed == end) return done;
    packed = get_varint(get_varint(packed, &distance), &count);
    for (; count > 0; count--, done++) out[done] = out[done - distance];
  }
}
