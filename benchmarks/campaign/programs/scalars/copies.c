// A wide copy just after a narrow store into its source, which x86 splits.
// for: skip-x86-avoid-sfb
void note_buffer(const unsigned* p, int count);

struct Block {
  unsigned words[4];
};

void update_and_copy(struct Block* restrict to, struct Block* restrict from, unsigned a) {
  from->words[1] = a;
  *to = *from;
}

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  static struct Block blocks[4];
  blocks[b & 1].words[a & 3] += p[b & 63];
  update_and_copy(&blocks[2 + (a & 1)], &blocks[b & 1], a);
  note_buffer(blocks[2 + (a & 1)].words, 4);
  return a + b;
}
