// Starts a driver on QEMU's Cortex-M4 or RV32 board, which loads every section in its place.
#include <picolibc.h>
#include <picotls.h>
#include <stdio.h>
#include <unistd.h>

extern char stack_top[], tls_start[];
int main(void);

// The variant with no floats. Under --defsym, ld.lld would keep it even where nothing prints.
int __i_vfprintf(FILE* file, const char* format, va_list values);
int vfprintf(FILE* file, const char* format, va_list values) {
  return __i_vfprintf(file, format, values);
}

__attribute__((used)) void boot(void) {
  _set_tls(tls_start);
  _exit(main());
}

#ifdef __arm__
__attribute__((section(".vectors"), used)) void* const reset[] = {stack_top, boot};
#else
__attribute__((section(".vectors"), naked, used)) void reset(void) {
  __asm__("la sp, stack_top\n tail boot");
}
#endif
