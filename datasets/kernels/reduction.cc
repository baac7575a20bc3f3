// Reductions: a few statistics of a vector, or of each row or column of a matrix, and prefix scans.
#include <algorithm>
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

enum Operation { kAdd, kMin, kMax };
enum Term { kValue, kSquare, kMagnitude, kProduct, kDistance, kIsPositive };

// Combines one term per element.
struct Fold {
  const char* name;
  Operation operation;
  Term term;

  bool reads_y() const { return term == kProduct || term == kDistance; }
};

constexpr Fold kFolds[] = {
    {"sum", kAdd, kValue},
    {"dot", kAdd, kProduct},
    {"sum_squares", kAdd, kSquare},
    {"l1_norm", kAdd, kMagnitude},
    {"l1_distance", kAdd, kDistance},
    {"positives", kAdd, kIsPositive},
    {"minimum", kMin, kValue},
    {"maximum", kMax, kValue},
    {"max_norm", kMax, kMagnitude},
    {"max_error", kMax, kDistance},
};

class Reduction {
 public:
  explicit Reduction(base::Rng& rng);
  datasets::Kernel Generate();

 private:
  std::string Magnitude(const std::string& value);
  std::string Start(const Fold& fold) const;
  void Combine(Operation operation, const std::string& total, const std::string& term);
  void Step(const Fold& fold, const std::string& total, const std::string& x, const std::string& y);
  void Step(const Fold& fold, const std::string& total, const Offsets& at);
  Array Output(const std::string& name, service::ScalarType type, const std::vector<Loop>& axes);

  // Each leaves its results in locals named after them.
  void WriteFolds(const std::vector<Fold>& folds);
  void WriteWalk(const std::vector<Fold>& folds);
  void WriteVariance();
  void WriteArgExtremum(bool is_max);

  std::string WriteStatistics();
  std::string WriteAccumulation();
  std::string WriteScan();

  base::Rng& rng_;
  Writer w_;
  Numbers numbers_;
  std::string_view type_;  // Of the totals.
  bool use_helpers_;
  int unroll_;
  std::vector<Fold> folds_;
  std::vector<Loop> outer_;  // Empty for a vector.
  Loop inner_;
  Array x_, y_;
};

Reduction::Reduction(base::Rng& rng) : rng_(rng), w_(rng), numbers_(PickNumbers(rng)) {
  type_ = CType(numbers_.sum);
  use_helpers_ = rng.Chance(0.5);
  std::vector<Fold> unused(std::begin(kFolds), std::end(kFolds));
  for (int count = rng.Between(1, 3); count > 0; --count) {
    const auto fold = unused.begin() + rng.Between(0, static_cast<int>(unused.size()) - 1);
    folds_.push_back(*fold);
    unused.erase(fold);
  }
  unroll_ =
      folds_.size() == 1 ? rng.Pick(std::array{1, 2, 4, 8}) : rng.Pick(std::array{1, 1, 2, 3});
}

std::string Reduction::Magnitude(const std::string& value) {
  w_.Helper(std::format("{0} magnitude({0} value)", type_),
            [&] { w_.Line("return value < 0 ? -value : value;"); });
  return std::format("magnitude({})", value);
}

std::string Reduction::Start(const Fold& fold) const {
  if (fold.operation == kAdd || fold.term != kValue) return "0";
  return std::format("{}", fold.operation == kMin ? numbers_.high : numbers_.low);
}

void Reduction::Combine(Operation operation, const std::string& total, const std::string& term) {
  const char comparison = operation == kMin ? '<' : '>';
  if (operation == kAdd) {
    w_.Line("{} += {};", total, term);
  } else if (use_helpers_) {
    const std::string_view name = operation == kMin ? "smaller" : "larger";
    w_.Helper(std::format("{0} {1}({0} a, {0} b)", type_, name),
              [&] { w_.Line("return a {} b ? a : b;", comparison); });
    w_.Line("{0} = {1}({0}, {2});", total, name, term);
  } else {
    w_.Line("if ({1} {2} {0}) {0} = {1};", total, term, comparison);
  }
}

void Reduction::Step(const Fold& fold, const std::string& total, const std::string& x,
                     const std::string& y) {
  std::string term = x;
  if (fold.term == kSquare) term = x + " * " + x;
  if (fold.term == kProduct) term = x + " * " + y;
  if (fold.term == kMagnitude) term = Magnitude(x);
  if (fold.term == kDistance) term = Magnitude(x + " - " + y);
  if (fold.term == kIsPositive) term = x + " > 0 ? 1 : 0";
  Combine(fold.operation, total, term);
}

void Reduction::Step(const Fold& fold, const std::string& total, const Offsets& at) {
  Step(fold, total, x_.At(at), fold.reads_y() ? y_.At(at) : "");
}

Array Reduction::Output(const std::string& name, service::ScalarType type,
                        const std::vector<Loop>& axes) {
  return w_.Output(name, type, axes, numbers_.low, numbers_.high);
}

void Reduction::WriteFolds(const std::vector<Fold>& folds) {
  const int partials = rng_.Chance(0.5) && unroll_ <= 4 ? unroll_ : 1;
  const auto total = [&](const Fold& fold, int lane) {
    return lane % partials == 0 ? fold.name : std::format("{}_{}", fold.name, lane);
  };
  for (const Fold& fold : folds) {
    for (int lane = 0; lane < partials; ++lane) {
      w_.Line("{} {} = {};", type_, total(fold, lane), Start(fold));
    }
  }
  w_.Nest({inner_}, {.unroll = unroll_}, [&](const Offsets& at) {
    for (const Fold& fold : folds) Step(fold, total(fold, at.at(inner_.var)), at);
  });
  for (const Fold& fold : folds) {
    for (int lane = 1; lane < partials; ++lane)
      Combine(fold.operation, fold.name, total(fold, lane));
  }
}

void Reduction::WriteWalk(const std::vector<Fold>& folds) {
  const std::string_view element = CType(numbers_.element);
  const bool reads_y = std::ranges::any_of(folds, &Fold::reads_y);
  for (const Fold& fold : folds) w_.Line("{} {} = {};", type_, fold.name, Start(fold));
  if (reads_y) w_.Line("const {} *other = {};", element, y_.Row());
  w_.Open("for (const {} *item = {}, *end = item + {}; item != end; item++{})", element, x_.Row(),
          inner_.end, reads_y ? ", other++" : "");
  for (const Fold& fold : folds) Step(fold, fold.name, "*item", "*other");
  w_.Close();
}

void Reduction::WriteVariance() {
  w_.Line("{} mean = 0, variance = 0;", type_);
  if (IsFloat(numbers_.sum) && rng_.Chance(0.4)) {  // Welford's single pass.
    w_.For({inner_}, [&] {
      w_.Line("const {} delta = {} - mean;", type_, x_.At());
      w_.Line("mean += delta / ({})({} + 1);", type_, inner_.var);
      w_.Line("variance += delta * ({} - mean);", x_.At());
    });
  } else {
    w_.Nest({inner_}, {.unroll = unroll_},
            [&](const Offsets& at) { w_.Line("mean += {};", x_.At(at)); });
    w_.Line("mean /= ({}){};", type_, inner_.end);
    w_.For({inner_}, [&] {
      w_.Line("const {} delta = {} - mean;", type_, x_.At());
      w_.Line("variance += delta * delta;");
    });
  }
  w_.Line("variance /= ({}){};", type_, inner_.end);
}

void Reduction::WriteArgExtremum(bool is_max) {
  const std::string_view name = is_max ? "argmax" : "argmin";
  w_.Line("int32_t {} = 0;", name);
  w_.Line("{} best = {};", CType(x_.type), is_max ? numbers_.low : numbers_.high);
  w_.Nest({inner_}, {.unroll = std::min(unroll_, 2)}, [&](const Offsets& at) {
    w_.Open("if ({} {} best)", x_.At(at), is_max ? '>' : '<');
    w_.Line("best = {};", x_.At(at));
    w_.Line("{} = (int32_t)({});", name, Index(inner_, at));
    w_.Close();
  });
}

std::string Reduction::WriteStatistics() {
  const bool variance = rng_.Chance(0.35);
  const bool position = rng_.Chance(0.35);
  const bool is_max = rng_.Chance(0.5);
  const bool walk = rng_.Chance(0.3) && x_.axes.back().var == inner_.var;
  const bool fused = rng_.Chance(0.6);
  std::vector<std::string> names;
  names.reserve(folds_.size());
  for (const Fold& fold : folds_) names.emplace_back(fold.name);
  if (variance) names.insert(names.end(), {"mean", "variance"});
  if (position) names.emplace_back(is_max ? "argmax" : "argmin");

  const auto type_of = [&](const std::string& name) {
    return name.starts_with("arg") ? service::ScalarType::kI32 : numbers_.sum;
  };
  const auto body = [&] {
    if (walk) {
      WriteWalk(folds_);
    } else if (fused) {
      WriteFolds(folds_);
    } else {
      for (const Fold& fold : folds_) WriteFolds({fold});
    }
    if (variance) WriteVariance();
    if (position) WriteArgExtremum(is_max);
    for (const std::string& name : names) {
      if (!outer_.empty()) {
        w_.Line("{} = {};", Output(name + "_out", type_of(name), outer_).At(), name);
      } else if (name != names.back()) {
        w_.Line("*{} = {};", Output(name + "_out", type_of(name), {{"", "0", "1"}}).name, name);
      } else {
        w_.Return(type_of(name), name);
      }
    }
  };
  outer_.empty() ? body() : w_.MaybeOutline("summarize", [&] { w_.For(outer_, body); });
  return base::Join(names, ", ");
}

// Keeps the totals in the outputs, so that the matrix is read in the order it is stored.
std::string Reduction::WriteAccumulation() {
  std::vector<std::string> names;
  std::vector<Array> totals;
  for (const Fold& fold : folds_) {
    names.emplace_back(fold.name);
    totals.push_back(Output(fold.name, numbers_.sum, outer_));
  }
  w_.For(outer_, [&] {
    for (size_t f = 0; f < folds_.size(); ++f)
      w_.Line("{} = {};", totals[f].At(), Start(folds_[f]));
  });
  const int tile = rng_.Pick(std::array{0, 0, 16, 32});
  w_.MaybeOutline("accumulate", [&] {
    w_.Nest(x_.axes, {tile, unroll_}, [&](const Offsets& at) {
      for (size_t f = 0; f < folds_.size(); ++f) Step(folds_[f], totals[f].At(at), at);
    });
  });
  return base::Join(names, ", ");
}

std::string Reduction::WriteScan() {
  const bool inclusive = rng_.Chance(0.6);
  std::vector<std::string> names;
  std::vector<Array> prefixes;
  for (const Fold& fold : folds_) {
    names.emplace_back(fold.name);
    prefixes.push_back(Output("prefix_" + names.back(), numbers_.sum, x_.axes));
  }
  w_.MaybeOutline("scan", [&] {
    w_.For(outer_, [&] {
      for (const Fold& fold : folds_) w_.Line("{} {} = {};", type_, fold.name, Start(fold));
      w_.Nest({inner_}, {.unroll = unroll_}, [&](const Offsets& at) {
        for (size_t f = 0; f < folds_.size(); ++f) {
          if (inclusive) Step(folds_[f], names[f], at);
          w_.Line("{} = {};", prefixes[f].At(at), names[f]);
          if (!inclusive) Step(folds_[f], names[f], at);
        }
      });
      if (inclusive) return;
      // An exclusive scan leaves out the last term, so the totals are results too.
      for (const std::string& name : names) {
        const std::vector<Loop> axes = outer_.empty() ? std::vector<Loop>{{"0", "0", "1"}} : outer_;
        w_.Line("{} = {};", Output("total_" + name, numbers_.sum, axes).At(), name);
      }
    });
  });
  return std::format("{} running {}", inclusive ? "inclusive" : "exclusive",
                     base::Join(names, ", "));
}

datasets::Kernel Reduction::Generate() {
  const int elements = rng_.Between(7000, 14000);  // Twice this is within what Numbers can sum.
  std::vector<Loop> axes;
  std::string_view subject = "a vector";
  if (rng_.Chance(0.4)) {
    inner_ = w_.Size("n", "i", elements);
    axes = {inner_};
  } else {
    const int columns = rng_.Chance(0.2) ? rng_.Between(3, 9) : rng_.Between(10, 200);
    axes = {w_.Size("rows", "i", elements / columns), w_.Size("cols", "j", columns)};
    const bool by_row = rng_.Chance(0.6);
    outer_ = {axes[by_row ? 0 : 1]};
    inner_ = axes[by_row ? 1 : 0];
    subject = by_row ? "each row of a matrix" : "each column of a matrix";
  }
  x_ = w_.Input("x", numbers_.element, axes, numbers_.low, numbers_.high);
  if (std::ranges::any_of(folds_, &Fold::reads_y)) {
    y_ = w_.Input("y", numbers_.element, axes, numbers_.low, numbers_.high);
  }
  const int form = rng_.Between(0, 9);
  const std::string results = form < 2                      ? WriteScan()
                              : form < 5 && !outer_.empty() ? WriteAccumulation()
                                                            : WriteStatistics();
  return w_.Finish(std::format("For {}: {}.", subject, results));
}

}  // namespace

datasets::Kernel GenerateReduction(base::Rng& rng) { return Reduction(rng).Generate(); }

}  // namespace passgym::kernels
