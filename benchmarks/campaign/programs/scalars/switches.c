// Switches that become a jump table, a lookup table or a range test.
// for: no-jump-tables min-jump-table-entries lower-switch simplifycfg-switches
// for: tail-dup-placement-threshold
// for: skip-early-tailduplication skip-tailduplication
unsigned note(unsigned x);

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  for (unsigned i = 0; i < 3; i++) {
    switch ((a + i) % 16) {
      case 0:
        b += note(1);
        break;
      case 1:
        b ^= p[1];
        break;
      case 2:
        p[2] = b;
        break;
      case 3:
        b = note(b) * 3;
        break;
      case 4:
        b -= note(a);
        break;
      case 5:
        b >>= 2;
        break;
      case 6:
        p[b & 7]++;
        break;
      case 7:
        b *= p[9];
        break;
      case 8:
        b = ~b;
        break;
      case 9:
        note(9);
        break;
      case 10:
        b |= 64;
        break;
      case 11:
        p[3] ^= a;
        break;
      case 12:
        b += 77;
        break;
      case 13:
        b /= 3;
        break;
      case 14:
        p[5] = a;
        break;
    }
  }
  switch (b & 7) {
    case 0:
      return 17;
    case 1:
      return 4;
    case 2:
      return 99;
    case 3:
      return 31;
    case 5:
      return 8;
    default:
      return 1;
  }
}
