// A variable may become local once its only user is known not to recur, which follows from `main`.
// for: rpo-function-attrs globalopt
#include <cstdio>

static unsigned current, limit;

__attribute__((noinline)) static unsigned Step(unsigned x) {
  current = x * 3;
  limit = x + 9;
  for (unsigned i = 0; i < limit; i += 4) std::printf("%u\n", current += i % 3 ? i : x);
  return current % limit;
}

int main(int count, char**) {
  for (unsigned i = 0; i < 3u + count; ++i) std::printf("%u\n", Step(i) + Step(i * i));
}
