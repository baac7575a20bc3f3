// An ordinary function in assembly, which clobbers registers that no instruction of the IR names.
// for: enable-ipra frame-pointer
__attribute__((naked)) static long triple(long x) {
#if defined(__x86_64__)
  __asm__(
      "lea (%rdi,%rdi,2), %rax; mov %rax, %rcx; mov %rax, %rdx; mov %rax, %rsi; mov %rax, %r8; "
      "ret");
#elif defined(__aarch64__)
  __asm__("add x0, x0, x0, lsl 1; mov x1, x0; mov x2, x0; mov x3, x0; mov x8, x0; ret");
#elif defined(__arm__)
  __asm__("add r0, r0, r0, lsl #1; mov r1, r0; mov r2, r0; mov r3, r0; bx lr");
#else
  __asm__("slli a1, a0, 1; add a0, a0, a1; mv a2, a0; mv a3, a0; ret");
#endif
}

long run(long a, long b, long c, long d) { return triple(a) * b + triple(c) + d; }
