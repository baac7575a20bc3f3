#include <stdio.h>
#include <string.h>

#include "logger.h"

enum { SAMPLES = 48, LAST_VALUE = 1296 };

// No code reads it. A bootloader would, at its fixed address.
__attribute__((section(".version"), used)) static const char version[8] = "log 1.0";

static volatile int16_t samples[SAMPLES];
static volatile int taken;
static uint32_t noise = 1;

// A rising line with noise and a few spikes stands in for a sensor.
void on_tick(void) {
  if (taken == SAMPLES) return;
  noise = noise * 1664525 + 1013904223;
  samples[taken] = (int16_t)(30 * taken + (noise >> 26) + (taken % 11 == 7 ? 5000 : 0));
  taken++;
}

int main(void) {
  struct filter filter = {0};
  int16_t values[SAMPLES], decoded[SAMPLES];
  start_timer();
  for (int i = 0; i < SAMPLES; i++) {
    while (taken <= i) wait_for_interrupt();
    values[i] = filter_sample(&filter, samples[i]);
  }

  uint8_t frame[3 * SAMPLES + 2];
  const size_t size = write_frame(values, SAMPLES, frame);
  const bool comes_back =
      read_frame(frame, size, decoded, SAMPLES) && memcmp(values, decoded, sizeof values) == 0;
  frame[size / 2] ^= 4;
  const bool sees_damage = !read_frame(frame, size, decoded, SAMPLES);
  printf("%d samples up to %d, in %u bytes\n", SAMPLES, values[SAMPLES - 1], (unsigned)size);
  return comes_back && sees_damage && values[SAMPLES - 1] == LAST_VALUE ? 0 : 1;
}
