// Runs `main.0`, `main.1` and so on, each in a child of its own. After each one's output it writes
// MARK, the status from waitpid, and a line break.
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int Main(int, char**, char**);

// PROGRAMS(X) is X(0) X(1) and so on.
#define DECLARE(n) extern Main main_##n __asm__("main." #n) __attribute__((weak));
#define ENTRY(n) main_##n,
PROGRAMS(DECLARE)
static Main* const programs[] = {PROGRAMS(ENTRY) NULL};

int main(int argc, char** argv, char** environment) {
  // The children inherit what QEMU has translated for this.
  char text[64];
  snprintf(text, sizeof text, "%d %s %llx %X", argc, "", 1ULL, 2U);
  for (Main* const* program = programs; *program != NULL; ++program) {
    const pid_t child = fork();
    if (child == 0) {
      const struct itimerval limit = {.it_value = {.tv_sec = SECONDS}};
      setitimer(ITIMER_PROF, &limit, NULL);
      alarm(10 * SECONDS);
      exit((*program)(argc, argv, environment));
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) return 1;
    if (write(STDOUT_FILENO, text, snprintf(text, sizeof text, MARK "%d\n", status)) < 0) return 1;
  }
  return 0;
}
