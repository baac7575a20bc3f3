#include <unistd.h>

#include "logger.h"

#define SYSTICK ((volatile uint32_t*)0xe000e010)

extern char stack_top[];

void reset(void) { start(); }
static void fault(void) { _exit(2); }
static void systick(void) { on_tick(); }

__attribute__((section(".vectors"), used)) static void (*const vectors[16])(void) = {
    (void (*)(void))stack_top, reset, fault, fault, [15] = systick};

void start_timer(void) {
  SYSTICK[1] = 10000;
  SYSTICK[0] = 7;  // On, with an interrupt, at the processor's clock.
}

void wait_for_interrupt(void) { __asm__ volatile("wfi"); }
