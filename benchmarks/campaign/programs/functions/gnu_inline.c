// A wrapper with a library function's name, and no body outside this file.
long system_call(long number, long fd, long length);
void note(unsigned long x);

extern inline __attribute__((always_inline, gnu_inline)) long write(int fd, const void* text,
                                                                    unsigned long length) {
  long result;
  do {
    result = system_call(64, fd + 100, length);
  } while (result == -4);
  return result < 0 ? -1 : result;
}

void run(int n) {
  note(write(2, "a\n", 2));
  for (int i = 0; i < n; i++) note(write(2, "bcdef", i) + write(2, "g", 1));
}
