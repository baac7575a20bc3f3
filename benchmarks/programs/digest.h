// What the drivers share. Each runs a library on data of its own, and prints a digest of the
// results.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t digest = 2166136261u;

static void add_to_digest(const void* bytes, size_t size) {
  for (size_t i = 0; i < size; i++) digest = (digest ^ ((const uint8_t*)bytes)[i]) * 16777619u;
}

static int print_digest(void) {
  char text[9] = {0};
  for (int i = 0; i < 8; i++) text[i] = "0123456789abcdef"[(digest >> 4 * i) & 15];
  return puts(text) < 0;
}

// The compiler cannot know the data.
static volatile uint32_t seed = 1;

static inline uint32_t next_number(void) { return (seed = seed * 1664525u + 1013904223u) >> 16; }

// Letters, with repeats for a compressor to find.
static inline void fill_with_text(char* text, size_t size) {
  for (size_t i = 0; i < size; i++)
    text[i] = i > 40 && next_number() % 8 ? text[i - 40] : (char)('a' + next_number() % 20);
}
