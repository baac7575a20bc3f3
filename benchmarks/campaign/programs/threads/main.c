// Hands eight messages to `drain` through one slot. counts[0] is of those sent, counts[1] of those
// taken.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

int drain(int messages, int words, _Atomic int* counts, const int* slot);

static _Atomic int counts[2];
static int slot[16];

void await(_Atomic int* count, int value) {
  while (*count < value) sched_yield();
}

static void* produce(void* unused) {
  for (int i = 0; i < 8; i++) {
    await(&counts[1], i);
    slot[i] = i + 1;
    counts[0] = i + 1;
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, produce, NULL)) return 1;
  printf("%d\n", drain(8, 16, counts, slot));
  return pthread_join(thread, NULL);
}
