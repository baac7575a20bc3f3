// Values that wait on the stack, and are reloaded in loops that have a register to spare.
// for: skip-machinelicm
unsigned note(unsigned x);
unsigned note_all(int count, ...);

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  const unsigned v0 = note(p[0] + a);
  const unsigned v1 = note(p[1] + a);
  const unsigned v2 = note(p[2] + a);
  const unsigned v3 = note(p[3] + a);
  const unsigned v4 = note(p[4] + a);
  const unsigned v5 = note(p[5] + a);
  const unsigned v6 = note(p[6] + a);
  const unsigned v7 = note(p[7] + a);
  const unsigned v8 = note(p[8] + a);
  const unsigned v9 = note(p[9] + a);
  const unsigned v10 = note(p[10] + a);
  const unsigned v11 = note(p[11] + a);
  const unsigned v12 = note(p[12] + a);
  const unsigned v13 = note(p[13] + a);
  for (unsigned i = 0; i < (b >> 0 & 3); i++) {
    for (unsigned j = 0; j < (b >> 1 & 3); j++) {
      for (unsigned k = 0; k < (b >> 2 & 3); k++) {
        note_all(4, p[16 * i + 4 * j + k], v10, v3, v13);
        note_all(4, p[16 * i + 4 * j + k], v10, v3, v13);
      }
    }
  }
  for (unsigned i = 0; i < (b >> 0 & 3); i++) {
    note_all(4, p[i], v2, v1, v8);
    note_all(4, p[i], v2, v1, v8);
  }
  for (unsigned i = 0; i < (b >> 0 & 3); i++) {
    for (unsigned j = 0; j < (b >> 1 & 3); j++) {
      for (unsigned k = 0; k < (b >> 2 & 3); k++) {
        note_all(5, p[16 * i + 4 * j + k], v0, v6, v2, v10);
        note_all(5, p[16 * i + 4 * j + k], v0, v6, v2, v10);
      }
    }
  }
  return v0 ^ v1 ^ v2 ^ v3 ^ v4 ^ v5 ^ v6 ^ v7 ^ v8 ^ v9 ^ v10 ^ v11 ^ v12 ^ v13;
}
