// A loop overruns a buffer in a helper, and the canary must notice.
// flags: -fstack-protector-strong
void keep(char* text);

static void fill(const char* text, unsigned long length) {
  char buffer[80];
  volatile char* to = buffer;
  for (unsigned long i = 0; i < length; i++) to[i] = text[i];
  keep(buffer);
}

void copy(const char* text, unsigned long length) { fill(text, length); }
