// A data logger. A timer interrupt takes samples, and the main loop filters and frames them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each board has these two, and calls `start` at reset and `on_tick` from its timer's interrupt.
void start_timer(void);
void wait_for_interrupt(void);
_Noreturn void start(void);
void on_tick(void);

enum { WINDOW = 5 };

struct filter {
  int16_t recent[WINDOW];
  int count;
  int32_t average;  // In sixteenths.
};

// Takes the median of the last few samples, and smooths that.
int16_t filter_sample(struct filter* filter, int16_t sample);

// A frame holds the differences between values, and a checksum. It takes at most 3 * count + 2
// bytes.
size_t write_frame(const int16_t* values, size_t count, uint8_t* frame);

// False if the frame is damaged, or does not have `count` values.
bool read_frame(const uint8_t* frame, size_t size, int16_t* values, size_t count);
