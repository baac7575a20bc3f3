// Templates, virtual calls and exceptions, which must survive being optimised apart.
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Base {
  virtual ~Base() { std::puts("gone"); }
  virtual int size() const = 0;
};

template <int N>
struct Fixed : Base {
  int size() const override { return N > 0 ? N : throw std::range_error(std::to_string(N)); }
};

inline int ticket() {
  static int next = std::puts("once") * 0;
  return next++;
}

thread_local std::string trail = "start";

int main() {
  std::vector<std::unique_ptr<Base>> all;
  all.push_back(std::make_unique<Fixed<3>>());
  all.push_back(std::make_unique<Fixed<-1>>());
  for (const auto& each : all) {
    try {
      trail += std::to_string(each->size() + ticket());
    } catch (const std::range_error& error) {
      trail += error.what();
    }
  }
  std::printf("%s %d\n", trail.c_str(), ticket());
}
