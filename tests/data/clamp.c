/* Needs no headers, so it compiles for any target. */
static int clamp(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

int calls;

long clamp_all(int *values, int count, float scale) {
  long total = 0;
  calls++;
  for (int i = 0; i < count; i++) total += values[i] = clamp((int)(values[i] * scale), -100, 100);
  return total;
}
