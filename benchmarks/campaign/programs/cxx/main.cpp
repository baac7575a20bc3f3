// Calls `Run`. It is linked first, so its copy of `Scale` is the one that files share.
#include <cstdio>

#include "scale.h"

unsigned Run(unsigned n);

unsigned (*volatile kept)(unsigned) = Scale;

void Note(unsigned x) { std::printf("%u\n", x); }

int main() {
  for (unsigned n = 1; n < 12; n += 5) Note(Run(n) + kept(n));
}
