// Assembly that says what it clobbers, in a callee and among values that live across it.
// for: enable-ipra frame-pointer
#if defined(__x86_64__)
#define CLOBBER()                                                            \
  __asm__ volatile("xor %%ecx, %%ecx; xor %%ebx, %%ebx; xor %%r8d, %%r8d" :: \
                       : "rcx", "rbx", "r8", "cc")
#elif defined(__aarch64__)
#define CLOBBER() __asm__ volatile("mov x2, 0; mov x19, 0; mov x30, 0" ::: "x2", "x19", "x30")
#elif defined(__arm__)
#define CLOBBER() __asm__ volatile("mov r2, #0; mov r4, #0; mov lr, #0" ::: "r2", "r4", "lr")
#else
#define CLOBBER() __asm__ volatile("li a2, 0; li s1, 0; li t0, 0" ::: "a2", "s1", "t0")
#endif

__attribute__((noinline)) static long scramble(long x) {
  CLOBBER();
  return x * 5 + 1;
}

long run(long a, long b, long c, long d) {
  long sum = scramble(a) * b;
  CLOBBER();
  for (long i = 0; i < d; i++) sum += scramble(i) ^ c;
  return sum + a;
}
