#include <string.h>

#include "logger.h"

static int16_t median(const int16_t* values, int count) {
  int16_t sorted[WINDOW];
  for (int i = 0; i < count; i++) {
    int place = i;
    for (; place > 0 && sorted[place - 1] > values[i]; place--) sorted[place] = sorted[place - 1];
    sorted[place] = values[i];
  }
  return sorted[count / 2];
}

int16_t filter_sample(struct filter* filter, int16_t sample) {
  memmove(filter->recent + 1, filter->recent, (WINDOW - 1) * sizeof sample);
  filter->recent[0] = sample;
  if (filter->count == 0) filter->average = 16 * sample;
  if (filter->count < WINDOW) filter->count++;
  filter->average += (16 * median(filter->recent, filter->count) - filter->average) / 4;
  return (int16_t)(filter->average / 16);
}
