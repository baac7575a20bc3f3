#define NOINLINE __attribute__((noinline))
int g;
volatile unsigned rounds = 1000, result;
NOINLINE unsigned n(unsigned k) {
  g = 1;
  return k * 3;
}
NOINLINE unsigned f(unsigned x) {
  unsigned r = n(x);
  g = 9;
  do {
    if (x == 123456) x = 1000000 / (r | 1);
    x = x * 1664525 + 1013904223;
  } while (x >> 26);
  return x;
}
int main(int argc, char** argv) {
  for (unsigned i = 0; i < rounds; i++) result = f(i);
  g = 0;
  result = f(argc > 1 ? 123456 : 5);
  return g != 9;
}
