// More values than registers across calls, arguments on the stack, and a way out that needs no
// frame.
// for: split-spill-mode regalloc-csr-first-time-cost enable-shrink-wrap disable-postra-machine-sink
// for: no-x86-call-frame-opt machine-sink-split disable-phi-elim-edge-splitting
// for: skip-x86-cf-opt skip-machinelicm skip-postra-machine-sink skip-shrink-wrap
unsigned note(unsigned x);
unsigned note_all(int count, ...);

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  if (a == 0) return b;
  unsigned c = p[0], d = p[1], e = p[2], f = p[3], g = p[4], h = p[5], i = p[6], j = p[7];
  unsigned k = p[8], l = p[9], m = p[10], n = p[11], o = p[12], q = p[13], r = p[14], s = p[15];
  for (unsigned round = 0; round < (b & 3) + 1; round++) {
    c += d * e;
    d ^= f + g;
    e += h ^ i;
    f -= j * k;
    g ^= l + m;
    h += n ^ o;
    i -= q * r;
    j ^= s + c;
    if (c & 8) k += note_all(9, c, d, e, f, g, h, i, j, 7);
    for (unsigned t = 0; t < (a & 3); t++) {
      l += m * c;
      m ^= n + d;
      n += o ^ e;
      o -= q * f;
      q ^= r + g;
      r += s ^ h;
      s -= i * j;
    }
    if (__builtin_expect(d % 5 == 0, 0)) l ^= note(m) + note(n);
  }
  return c + d * e + (f ^ g) + h * i + (j ^ k) + l * m + (n ^ o) + q * r + s;
}
