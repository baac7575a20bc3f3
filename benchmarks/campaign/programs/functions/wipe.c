// `optnone` and `noinline` keep a wipe of a dead buffer, which a look at the old stack then shows.
#include <string.h>

void read_key(char* key);
void note(unsigned long x);
void show(const char* what, int value);

static volatile char* volatile old_key;

__attribute__((optnone, noinline)) static void wipe(void* bytes, unsigned long count) {
  memset(bytes, 0, count);
}

__attribute__((noinline)) static void sign(int n) {
  // The key lies deeper than the frame of any function that runs before the look.
  char frame[1024];
  read_key(frame);
  old_key = frame;
  note(frame[n]);
  wipe(frame, 32);
}

void run(int n) {
  sign(n);
  int left = 0;
  for (int i = 0; i < 32; i++) left += old_key[i] == 0x5a;
  show("bytes of the key left", left);
}
