// Quotients with remainders, bytes put together, dead bits, large constants and shared sums.
// for: div-rem-pairs without-div-rem-pairs aggressive-instcombine without-aggressive-instcombine
// for: bdce without-bdce consthoist nary-reassociate
// for: skip-consthoist
unsigned note(unsigned x);

unsigned compute(unsigned a, unsigned b, unsigned* p) {
  const unsigned divisor = b | 1;
  const unsigned char* bytes = (const unsigned char*)p;
  const unsigned word = bytes[4] | bytes[5] << 8 | bytes[6] << 16 | (unsigned)bytes[7] << 24;
  unsigned sum = note(a / divisor);
  if (sum & 1) sum += note(a % divisor);
  note(a + word);
  note(a + b + word);
  note((sum * 5 + 3 + b + 9) * 3 - b);
  unsigned dead = a;
  for (unsigned i = 0; i < (b & 7); i++) dead = (dead | note(i) << 16) + 3;
  note(dead & 0xff);
  unsigned long long wide = (unsigned long long)sum * word;
  if (a & 4) wide = (wide ^ 0x123456789abc0001) + note(0x12345678);
  if (a & 8) wide = (wide + 0x123456789abc0009) ^ note(0x12345680);
  p[12] = (p[(a & 15) + 20] + p[(a & 15) + 21]) ^ 0x12345688;
  return (wide & 0x123456789abc0011) >> 13;
}
