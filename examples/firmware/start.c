#include <string.h>
#include <unistd.h>

#include "logger.h"

extern char data_start[], data_end[], data_in_flash[], bss_start[], bss_end[];
int main(void);

_Noreturn void start(void) {
  memcpy(data_start, data_in_flash, (uintptr_t)data_end - (uintptr_t)data_start);
  memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
  __asm__ volatile("" ::: "memory");  // The compiler cannot see that those wrote the variables.
  _exit(main());
}
