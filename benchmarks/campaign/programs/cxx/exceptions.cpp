// Unwinding through frames with values in registers, destructors and virtual calls.
// for: function-attrs
void Note(unsigned x);

namespace {

struct Guard {
  ~Guard() { Note(id); }
  unsigned id;
};

struct Shape {
  virtual unsigned Area(unsigned scale) const = 0;
};

struct Square : Shape {
  unsigned Area(unsigned scale) const override {
    const Guard guard{scale};
    if (scale % 3 == 0) throw scale;
    return scale * scale;
  }
};

__attribute__((noinline)) unsigned Measure(const Shape& shape, unsigned scale) {
  const Guard guard{scale + 100};
  return shape.Area(scale) + shape.Area(scale + 3);
}

}  // namespace

unsigned Run(unsigned n) {
  unsigned sum = n * 7;
  for (unsigned i = n; i < n + 3; ++i) {
    try {
      sum += Measure(Square(), i);
    } catch (unsigned thrown) {
      sum = sum * 3 + thrown;
    }
  }
  return sum;
}
