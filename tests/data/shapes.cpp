// A test program with exceptions, virtual calls, templates and a static constructor.
#include <atomic>
#include <cstdio>
#include <stdexcept>

namespace {
std::atomic<int> alive{0};
}

struct Shape {
  Shape() { ++alive; }
  virtual ~Shape() { --alive; }
  virtual double Area() const = 0;
};

template <int Sides>
struct Polygon : Shape {
  explicit Polygon(double side) : side(side) {
    if (side <= 0) throw std::invalid_argument("side");
  }
  double Area() const override { return Sides * side * side / 4; }
  double side;
};

Polygon<4> unit_square(1);

double Total(const Shape* const* shapes, int count) {
  double total = 0;
  for (int i = 0; i < count; ++i) total += shapes[i]->Area();
  return total;
}

int main(int argc, char**) {
  try {
    const Polygon<3> triangle(2);
    const Shape* shapes[] = {&triangle, &unit_square};
    std::printf("%g\n", Total(shapes, 2));
    Polygon<6> broken(1 - argc);
  } catch (const std::exception& error) {
    std::printf("%s %d\n", error.what(), alive.load());
  }
}
