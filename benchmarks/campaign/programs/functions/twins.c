// Functions and constants with the same content, which nothing tells apart.
// for: mergefunc constmerge
void note(unsigned long x);

#define TWIN(name)                                                      \
  __attribute__((noinline)) static unsigned name(unsigned n) {          \
    static const unsigned char primes[] = {2, 3, 5, 7, 11, 13, 17, 19}; \
    unsigned sum = 0;                                                   \
    for (unsigned i = 0; i < n; i++) note(sum += primes[i & 7] * n);    \
    return sum;                                                         \
  }
TWIN(first)
TWIN(second)

#define PLAIN(name)                                        \
  __attribute__((noinline)) static void name(unsigned n) { \
    for (unsigned i = 0; i < n; i++) note(i * i ^ n);      \
    note(n / 3);                                           \
  }
PLAIN(third)
PLAIN(fourth)

#define TABLE(name, scale)                                          \
  static unsigned name(unsigned n) {                                \
    const unsigned table[] = {9, 8, 1, 3, 77, 6, 5, 2, 41, 43, 47}; \
    return table[n % 11] * scale;                                   \
  }
TABLE(fifth, 3)
TABLE(sixth, 5)

void run(int n) {
  note(first(n) + second(n + 1) + fifth(n) + sixth(n * n));
  third(n);
  fourth(n + 2);
}
