// Calls on the way to a trap, which the inliner takes for cold while the trap ends their block.
// The flags keep two back ends from undoing what mergereturn does.
// for: mergereturn dce adce without-mldst-motion
// flags: -mllvm -aarch64-enable-atomic-cfg-tidy=false -mllvm -arm-atomic-cfg-tidy=false
unsigned note(unsigned x);

static void report(unsigned code, unsigned* p) {
  p[code & 7] += code * 3;
  p[9] ^= p[code & 3] + note(code);
}

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  if (note(a) == 77) {
    report(a, p);
    __builtin_trap();
  }
  const unsigned unused = a * b + p[2];
  if (note(b) == 78) {
    report(b, p + 1);
    __builtin_trap();
  }
  if (a & 1) {
    p[3] = note(a);
    p[11] = a + b;
  } else {
    p[4] = b;
    p[11] = a ^ p[5];
  }
  (void)(unused + 1);
  if (note(a ^ b) == 79) {
    report(a + b, p + 2);
    __builtin_abort();
  }
  report(a - b, p);
  return a + p[9];
}
