// A small compressor.
#pragma once

#include <stddef.h>
#include <stdint.h>

uint32_t adler32(const uint8_t* data, size_t size);

// The sum of the products of two runs of bytes, over `window` of them at each of `count` places.
uint32_t correlate(const uint8_t* data, size_t count, const uint8_t* pattern, int window);

// Both return the place after the number.
uint8_t* put_varint(uint8_t* out, uint64_t value);
const uint8_t* get_varint(const uint8_t* in, uint64_t* value);

// `out` needs room for twice `size` and 16 more. Returns the packed size.
size_t pack(const uint8_t* data, size_t size, uint8_t* out);
size_t unpack(const uint8_t* packed, size_t size, uint8_t* out);
