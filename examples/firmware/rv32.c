#include <unistd.h>

#include "logger.h"

#define TIME (*(volatile uint64_t*)0x200bff8)
#define ALARM (*(volatile uint64_t*)0x2004000)

enum { PERIOD = 4000 };

__attribute__((used)) static void fault(void) { _exit(2); }

__attribute__((interrupt("machine"), used)) static void timer(void) {
  ALARM = TIME + PERIOD;
  on_tick();
}

__attribute__((used)) static void boot(void) { start(); }

// The table has a jump of four bytes for each cause. The timer's is number 7.
__attribute__((naked, section(".vectors"))) void reset(void) {
  __asm__(
      "la sp, stack_top\n la t0, 1f + 1\n csrw mtvec, t0\n j boot\n"
      ".balign 64\n .option push\n .option norvc\n .option norelax\n"
      "1: .rept 7\n j fault\n .endr\n j timer\n .option pop");
}

void start_timer(void) {
  ALARM = TIME + PERIOD;
  __asm__ volatile("csrs mie, %0\n csrsi mstatus, 8" ::"r"(1 << 7));
}

void wait_for_interrupt(void) { __asm__ volatile("wfi"); }
