// Gives `copy` a text that fits, and then one that overflows its buffer, which must abort.
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void copy(const char* text, unsigned long length);

void use(char* text) {
  printf("%.40s\n", text);
  fflush(stdout);
}

void keep(char* text) { __asm__ volatile("" : : "r"(text) : "memory"); }

static void stopped(int signal) { _exit(signal != SIGABRT); }

int main(void) {
  signal(SIGABRT, stopped);
  copy("abc", 4);
  static char text[100];
  memset(text, 'x', sizeof text - 1);
  copy(text, sizeof text);
  return 1;
}
