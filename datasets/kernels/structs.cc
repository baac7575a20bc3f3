// Multi-function code: a pipeline of stages, each a struct with the helpers that work on it. Every
// stage maps a VALUE of magnitude M to one of at most 2 M, so short pipelines cannot overflow.
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

void DefineWindow(Writer& w, base::Rng& rng) {
  const int size = rng.Between(3, 9);
  w.Declare(std::format("struct window {{\n  VALUE items[{}];\n  int next;\n}};", size));
  w.Helper("void window_push(struct window *self, VALUE x)", [&] {
    w.Line("self->items[self->next] = x;");
    if (rng.Chance(0.5)) return w.Line("self->next = (self->next + 1) % {};", size);
    w.Line("if (++self->next == {}) self->next = 0;", size);
  });
  w.Helper("VALUE window_step(struct window *self, VALUE x)", [&] {
    w.Lines({"window_push(self, x);", "VALUE sum = 0;"});
    w.Line("for (int k = 0; k < {}; k++) sum += self->items[k];", size);
    w.Line("return {}sum / {};", rng.Chance(0.5) ? "x - " : "", size);
  });
}

void DefineRange(Writer& w, base::Rng& rng) {
  w.Declare("struct range {\n  VALUE low, high;\n};");
  w.Helper("struct range range_including(struct range old, VALUE x)", [&] {
    w.Lines({"if (x < old.low) old.low = x;", "if (x > old.high) old.high = x;", "return old;"});
  });
  w.Helper("VALUE range_middle(const struct range *self)",
           [&] { w.Line("return (self->low + self->high) / 2;"); });
  w.Helper("VALUE range_step(struct range *self, VALUE x)", [&] {
    if (rng.Chance(0.5)) w.Line("self->high = (self->high + x) / 2;");
    w.Lines({"*self = range_including(*self, x);", "return x - range_middle(self);"});
  });
}

void DefineBody(Writer& w, base::Rng& rng) {
  const std::vector<std::string> all = {"x", "y", "z", "w"};
  const std::vector<std::string> fields(all.begin(), all.begin() + rng.Between(2, 4));
  w.Declare(std::format("struct vector {{\n  VALUE {};\n}};", base::Join(fields, ", ")));
  w.Declare("struct body {\n  struct vector position, target;\n};");
  const auto each = [&](std::string_view form, std::string_view separator) {
    std::vector<std::string> terms = fields;
    for (std::string& term : terms) term = std::vformat(form, std::make_format_args(term));
    return base::Join(terms, separator);
  };
  w.Helper("struct vector midpoint(struct vector a, struct vector b)",
           [&] { w.Line("return (struct vector){{{}}};", each("(a.{0} + b.{0}) / 2", ", ")); });
  w.Helper("struct vector shifted(struct vector v, VALUE first)", [&] {
    for (size_t f = fields.size() - 1; f > 0; --f) w.Line("v.{} = v.{};", fields[f], fields[f - 1]);
    w.Lines({"v.x = first;", "return v;"});
  });
  w.Helper("VALUE mean(const struct vector *v)",
           [&] { w.Line("return ({}) / {};", each("v->{}", " + "), fields.size()); });
  w.Helper("VALUE body_step(struct body *self, VALUE x)", [&] {
    w.Lines({"self->target = shifted(self->target, x);",
             "self->position = midpoint(self->position, self->target);",
             "return mean(&self->position);"});
  });
}

void DefineStack(Writer& w, base::Rng& rng) {
  const int capacity = rng.Between(4, 16);
  w.Declare(std::format("struct stack {{\n  VALUE items[{}];\n  size_t size;\n}};", capacity));
  w.Helper("VALUE stack_top(const struct stack *self)",
           [&] { w.Line("return self->size > 0 ? self->items[self->size - 1] : 0;"); });
  w.Helper("void stack_push(struct stack *self, VALUE x)",
           [&] { w.Line("if (self->size < {}) self->items[self->size++] = x;", capacity); });
  w.Helper("VALUE stack_step(struct stack *self, VALUE x)", [&] {
    w.Line("while (self->size > 0 && stack_top(self) {} x) self->size--;",
           rng.Chance(0.5) ? "<=" : ">=");
    w.Lines({"const VALUE previous = stack_top(self);", "stack_push(self, x);",
             "return x - previous;"});
  });
}

void DefineTrigger(Writer& w, base::Rng& rng) {
  w.Declare("struct trigger {\n  VALUE held;\n  uint8_t armed;\n  uint16_t age;\n};");
  w.Helper("void trigger_fire(struct trigger *self, VALUE x)",
           [&] { w.Line("*self = (struct trigger){{.held = x, .armed = !self->armed}};"); });
  w.Helper("VALUE trigger_step(struct trigger *self, VALUE x)", [&] {
    w.Line("const int crossed = self->armed ? x < self->held : x > self->held;");
    w.Line("if (crossed || ++self->age > {}) trigger_fire(self, x);", rng.Between(2, 20));
    w.Line("return {};", rng.Chance(0.5) ? "self->held" : "self->armed ? x : -x");
  });
}

void DefineSwitchboard(Writer& w, base::Rng& rng) {
  w.Declare("struct board {\n  unsigned turn;\n  VALUE last;\n};");
  w.Helper("VALUE blend(VALUE a, VALUE b)", [&] { w.Line("return (3 * a + b) / 4;"); });
  w.Helper("VALUE distance(VALUE a, VALUE b)", [&] { w.Line("return a > b ? a - b : b - a;"); });
  w.Helper("VALUE apply(VALUE (*function)(VALUE, VALUE), struct board *self, VALUE x)", [&] {
    w.Lines({"const VALUE result = function(x, self->last);", "self->last = x;", "return result;"});
  });
  w.Helper("VALUE board_step(struct board *self, VALUE x)", [&] {
    const std::string condition = std::format("self->turn++ % {}", rng.Between(2, 5));
    if (rng.Chance(0.5)) return w.Line("return apply({} ? blend : distance, self, x);", condition);
    w.Line("return {} ? apply(blend, self, x) : apply(distance, self, x);", condition);
  });
}

// `define` declares `struct NAME`, valid when zeroed, and NAME_step().
struct Stage {
  std::string_view name;
  void (*define)(Writer& w, base::Rng& rng);
};

constexpr Stage kStages[] = {{"window", DefineWindow},   {"range", DefineRange},
                             {"body", DefineBody},       {"stack", DefineStack},
                             {"trigger", DefineTrigger}, {"board", DefineSwitchboard}};

}  // namespace

datasets::Kernel GenerateStructs(base::Rng& rng) {
  using enum service::ScalarType;
  Writer w(rng);
  const service::ScalarType type = rng.Pick(std::array{kF32, kF64, kI32, kI64});
  w.Declare(std::format("#define VALUE {}", CType(type)));
  std::vector<Stage> unused(std::begin(kStages), std::end(kStages));
  std::vector<std::string> names;
  std::string members;
  for (int count = rng.Between(2, 4); count > 0; --count) {
    std::swap(unused[rng.Below(unused.size())], unused.back());
    unused.back().define(w, rng);
    members += std::format("  struct {0} {0};\n", names.emplace_back(unused.back().name));
    unused.pop_back();
  }
  w.Declare(std::format("struct pipeline {{\n{}}};", members));
  w.Helper("VALUE pipeline_step(struct pipeline *self, VALUE x)", [&] {
    for (const std::string& name : names) {
      w.Line("x {0} {1}_step(&self->{1}, x);", rng.Chance(0.25) ? "+=" : "=", name);
    }
    w.Line("return x;");
  });

  const int channels = rng.Chance(0.4) ? rng.Between(2, 4) : 1;
  std::vector<Loop> axes = {w.Size("n", "i", rng.Between(800, 2000) / channels)};
  if (channels > 1)
    axes.insert(axes.begin() + rng.Between(0, 1), {"c", "0", std::to_string(channels)});
  const Array in = w.Input("in", type, axes, -1000, 1000);
  const Array out = w.Output("out", type, axes, -1000, 1000);
  w.MaybeOutline("process", [&] {
    w.Line("struct pipeline state{} = {{0}};", channels > 1 ? std::format("[{}]", channels) : "");
    w.For(axes, [&] {
      w.Line("{} = pipeline_step(&state{}, {});", out.At(), channels > 1 ? "[c]" : "", in.At());
    });
  });
  return w.Finish(std::format("A signal through stages: {}.", base::Join(names, ", ")));
}

}  // namespace passgym::kernels
