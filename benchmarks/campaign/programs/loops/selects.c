// Selects on a loop's critical path, and small branches that could become more of them.
// for: x86-cmov-converter two-entry-phi-node-folding-threshold speculative-execution
// for: skip-x86-cmov-conversion
unsigned kernel(int n, int m, unsigned* a, unsigned* b, float* x, float* y) {
  unsigned at = 0, best = 0;
  for (int i = 0; i < n; i++) {
    const unsigned value = a[at & 1023];
    at = value * value / 7 > b[i] ? at + 3 : at * 2 + i;
    if (value & 16) best = (((best * 5 + value) ^ (best >> 3)) + (at | 9)) * 11 - (value >> 2);
  }
  unsigned low = 0;
  for (unsigned step = 512; step > 0; step /= 2) low = b[low + step] < a[m] ? low + step : low;
  return at + best + low;
}
