// Runs `descend` deeper than a small stack allows, unless its calls are jumps.
#include <pthread.h>
#include <stdio.h>

typedef unsigned Step(unsigned left, unsigned sum);
Step descend;

static volatile unsigned noted;
Step* volatile next_step = descend;

unsigned note(unsigned x) { return noted = x * 3 + 1; }

// It is a jump, since this file is compiled plainly.
unsigned bounce(unsigned left, unsigned sum) { return descend(left, sum ^ 5); }

static void* start(void* unused) {
  printf("%u\n", descend(60000, 1));
  return unused;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  return pthread_attr_setstacksize(&attributes, 128 << 10) ||
         pthread_create(&thread, &attributes, start, NULL) || pthread_join(thread, NULL);
}
