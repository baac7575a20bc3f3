// Long expressions that recur on other values, with stores to what they load between them.
// for: outline-more
static unsigned table[64] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
static unsigned char bytes[64] = "a text to be mixed into the table, over and over";
static volatile unsigned port = 5;

#define MIX(x, y)                                                                          \
  (table[(x) & 63] ^ table[(y) >> 8 & 63] * 77777 ^ table[(x) >> 16 & 63] / ((y) | 1) ^    \
   (unsigned)bytes[(y) & 63] << 9 ^ (unsigned)(signed char)bytes[(x) >> 3 & 63] ^ port * 9)
#define ROUND(x, y, z)        \
  {                           \
    unsigned old = table[1];  \
    table[(z) & 1] += x;      \
    x += MIX(y, z) + old;     \
    bytes[x & 63] = y + port; \
  }
#define STIR(x) (x = (x ^ x >> 15) * 0x2c1b3c6d, x = (x ^ x >> 12) * 0x297a2d39, x ^= x >> 15, x += port)
#define SCRAMBLE(x) (STIR(x), STIR(x), STIR(x))
#define ROUNDS ROUND(p, q, r) ROUND(q, r, s) ROUND(r, s, p) ROUND(s, p, q)

long run(long a, long b, long c, long d) {
  unsigned p = a * port, q = b * port, r = c * port, s = d * port;
  ROUNDS
  if (p & 1) port += q & 7;
  ROUNDS
  SCRAMBLE(p), SCRAMBLE(q), SCRAMBLE(r), SCRAMBLE(s);
  return (p ^ q ^ r ^ s) % 1000003;
}
