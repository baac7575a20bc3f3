#include <cstdio>
#include <stdexcept>

#include "parser.h"

int main(int argc, char** argv) try {
  Variables variables;
  for (int i = 1; i < argc; ++i) std::printf("%g\n", Evaluate(argv[i], variables));
} catch (const std::runtime_error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
