// Branchy integer code: a loop over an array whose body is a random tree of statements.
//
// Arithmetic is on uint32_t, with constant shifts and divisors, so every operation is defined. The
// one signed variable moves in steps too small to overflow.
#include <algorithm>
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

// What the statements at some place may use.
struct Scope {
  std::vector<std::string> variables;  // The first is the input, and is never assigned.
  bool in_helper = false;
  bool in_small_loop = false;
  int depth = 0;
};

class Branchy {
 public:
  explicit Branchy(base::Rng& rng) : rng_(rng), w_(rng) {}
  datasets::Kernel Generate();

 private:
  std::string Target(const Scope& scope);
  std::string Other(const Scope& scope, const std::string& variable);
  std::string Expression(const std::string& variable);
  std::string Test(const Scope& scope, const std::string& variable);
  std::string Condition(const Scope& scope);

  // `budget` is roughly the number of assignments to write.
  void Block(Scope scope, int budget);
  void Assignment(const Scope& scope);
  void IfChain(const Scope& scope, int budget);
  void Switch(const Scope& scope, int budget);
  void SmallLoop(Scope scope, int budget);
  void EarlyExit(const Scope& scope);
  void Call(const Scope& scope, int budget);

  base::Rng& rng_;
  Writer w_;
  int high_ = 0;  // The largest input.
  bool has_balance_ = false;
  std::vector<std::string> unused_helpers_ = {"classify", "adjust", "scramble"};
  std::vector<std::string> helpers_;
};

std::string Branchy::Target(const Scope& scope) {
  return rng_.Pick(std::span(scope.variables).subspan(1));
}

// Comparing or combining a variable with itself would draw a warning.
std::string Branchy::Other(const Scope& scope, const std::string& variable) {
  std::vector<std::string> others = scope.variables;
  std::erase(others, variable);
  return rng_.Pick(others);
}

std::string Branchy::Expression(const std::string& variable) {
  const int small = rng_.Between(2, 13);
  switch (rng_.Between(0, 7)) {
    case 0:
      return std::format("{} >> {}", variable, small / 2);
    case 1:
      return std::format("{} << {}", variable, small / 2);
    case 2:
      return std::format("{} * {}", variable, small);
    case 3:
      return std::format("{} / {}", variable, small);
    case 4:
      return std::format("{} % {}", variable, small);
    case 5:
      return std::format("{} & {:#x}", variable, (1 << small) - 1);
    case 6:
      return std::to_string(rng_.Between(1, 99));
    default:
      return variable;
  }
}

std::string Branchy::Test(const Scope& scope, const std::string& variable) {
  const std::string_view order = rng_.Pick(std::array{"<", ">", "<=", ">="});
  const std::string_view equality = rng_.Pick(std::array{"==", "!="});
  const int small = rng_.Between(2, 7);
  switch (rng_.Between(0, 4)) {
    case 0:
      return std::format("({} & {:#x}) {} 0", variable, 1 << (small - 2), equality);
    case 1:
      return std::format("{} % {} {} {}", variable, small, equality, rng_.Below(small));
    case 2:
      return std::format("({} & 0xff) {} ({} & 0xff)", variable, order, Other(scope, variable));
    default:
      if (variable == "value") {
        return std::format("value {} {}", order, rng_.Between(high_ / 8, high_ - high_ / 8));
      }
      return std::format("({} & 0x3f) {} {}", variable, order, rng_.Between(8, 55));
  }
}

std::string Branchy::Condition(const Scope& scope) {
  const std::string variable = rng_.Chance(0.5) ? scope.variables[0] : Target(scope);
  std::string condition = Test(scope, variable);
  if (rng_.Chance(0.7)) return condition;
  condition += rng_.Chance(0.5) ? " && " : " || ";
  if (has_balance_ && !scope.in_helper && rng_.Chance(0.4)) {
    return condition + std::format("balance < {}", rng_.Between(-20, 20));
  }
  return condition + Test(scope, Other(scope, variable));
}

void Branchy::Assignment(const Scope& scope) {
  const std::string target = Target(scope);
  const std::string source = Other(scope, target);
  const int kind = rng_.Between(0, 9);
  if (kind == 0) {
    w_.Line("{}++;", target);
  } else if (kind == 1) {
    const int bits = rng_.Between(1, 15);
    w_.Line("{0} = ({0} << {1}) | ({0} >> {2});", target, bits, 32 - bits);
  } else if (kind == 2) {
    const std::string condition = Test(scope, source);
    w_.Line("{} += {} ? {} : 1;", target, condition, Expression(source));
  } else if (kind <= 4 && has_balance_ && !scope.in_helper) {
    w_.Line("balance {}= (int)({} & 7);", kind == 3 ? '+' : '-', source);
  } else {
    const std::string_view operation = rng_.Pick(std::array{"+=", "+=", "-=", "^="});
    w_.Line("{} {} {};", target, operation, Expression(source));
  }
}

void Branchy::IfChain(const Scope& scope, int budget) {
  const int arms = rng_.Between(1, std::min(budget, 4));
  w_.Open("if ({})", Condition(scope));
  for (int arm = 0; arm < arms; ++arm) {
    if (arm > 0) w_.Else(arm + 1 == arms && rng_.Chance(0.7) ? "" : Condition(scope));
    Block(scope, budget / arms);
  }
  w_.Close();
}

void Branchy::Switch(const Scope& scope, int budget) {
  const int arms = rng_.Between(3, std::min(budget, 6));
  const int stride = rng_.Pick(std::array{1, 1, 1, 3});  // Sparse labels lower differently.
  const bool is_table = rng_.Chance(0.25);               // Every arm adds a constant.
  const std::string target = Target(scope);
  w_.Open("switch ({} % {})", rng_.Pick(scope.variables), (arms + 1) * stride);
  for (int arm = 0; arm < arms; ++arm) {
    if (arm == 0 && rng_.Chance(0.3)) w_.Line("case {}:", arms * stride);
    arm + 1 < arms ? w_.Open("case {}:", arm * stride) : w_.Open("default:");
    is_table ? w_.Line("{} += {};", target, rng_.Between(1, 99)) : Block(scope, budget / arms);
    w_.Line("{}", arm + 1 < arms && rng_.Chance(0.1) ? "// Falls through." : "break;");
    w_.Close();
  }
  w_.Close();
}

void Branchy::SmallLoop(Scope scope, int budget) {
  const std::string source = rng_.Pick(scope.variables);
  const int kind = rng_.Between(0, 3);
  const std::string counter = kind < 2 ? "round" : "rest";
  if (kind == 0) w_.Open("for (uint32_t round = 0; round < {}; round++)", rng_.Between(2, 5));
  if (kind == 1) w_.Open("for (uint32_t round = {} & 3; round > 0; round--)", source);
  if (kind == 2) w_.Open("for (uint32_t rest = {} & 0x3f; rest != 0; rest &= rest - 1)", source);
  if (kind == 3) w_.Open("for (uint32_t rest = {} % 1000; rest != 0; rest /= 10)", source);
  w_.Line("{} += {};", Target(scope), kind == 3 ? "rest % 10" : counter);
  scope.in_small_loop = true;
  Block(scope, budget - 1);
  if (rng_.Chance(0.4)) w_.Line("if ({}) break;", Condition(scope));
  w_.Close();
}

void Branchy::EarlyExit(const Scope& scope) {
  const std::string condition = Condition(scope);
  if (scope.in_helper) {
    w_.Line("if ({}) return {};", condition, Expression(Target(scope)));
  } else {
    w_.Line("if ({}) continue;", condition);
  }
}

void Branchy::Call(const Scope& scope, int budget) {
  const bool is_new = helpers_.empty() || (!unused_helpers_.empty() && rng_.Chance(0.6));
  if (is_new) {
    helpers_.push_back(unused_helpers_.back());
    unused_helpers_.pop_back();
    w_.Helper(std::format("uint32_t {}(uint32_t key, uint32_t result)", helpers_.back()), [&] {
      const Scope inside = {.variables = {"key", "result"}, .in_helper = true};
      if (rng_.Chance(0.5)) EarlyExit(inside);
      Block(inside, budget);
      w_.Line("return result {} key;", rng_.Pick(std::array{'+', '^'}));
    });
  }
  const std::string target = Target(scope);
  const std::string helper = is_new ? helpers_.back() : rng_.Pick(helpers_);
  w_.Line("{0} = {1}({2}, {0});", target, helper, Expression(Other(scope, target)));
}

void Branchy::Block(Scope scope, int budget) {
  ++scope.depth;
  while (budget > 0) {
    const int share = scope.depth > 3 ? 1 : rng_.Between((budget + 2) / 3, budget);
    budget -= share;
    const int kind = rng_.Between(0, 9);
    if (share == 1) {
      // Nothing leaves the main loop's top level, where it would starve the code below.
      kind == 0 && scope.depth > 1 ? EarlyExit(scope) : Assignment(scope);
    } else if (kind < 3 && share >= 3) {
      Switch(scope, share);
    } else if (kind == 3 && !scope.in_small_loop) {
      SmallLoop(scope, share);
    } else if (kind >= 8 && !scope.in_helper && !scope.in_small_loop) {
      Call(scope, share);
    } else {
      IfChain(scope, share);
    }
  }
}

datasets::Kernel Branchy::Generate() {
  using enum service::ScalarType;
  const service::ScalarType type = rng_.Pick(std::array{kU8, kU8, kU16, kI32, kU32});
  high_ = type == kU8 ? 255 : rng_.Pick(std::array{1000, 65535});
  has_balance_ = rng_.Chance(0.5);
  const Loop i = w_.Size("n", "i", rng_.Between(1000, 2500));
  const Array data = w_.Input("data", type, {i}, 0, high_);

  Scope scope = {.variables = {"value", "state", "score", "count", "flags"}};
  scope.variables.resize(rng_.Between(3, 5));
  std::vector<std::string> results(scope.variables.begin() + 1, scope.variables.end());
  for (const std::string& name : results) w_.Line("uint32_t {} = {};", name, rng_.Between(0, 9));
  if (has_balance_) w_.Line("int balance = 0;");

  const auto body = [&](const std::string& element, const std::string& index) {
    w_.Line("const uint32_t value = {};", element);
    w_.Line("state = state * {} + value;", rng_.Pick(std::array{5, 31, 33, 131}));
    // Rare, so that the time of a call does not hang on the data.
    if (rng_.Chance(0.3)) w_.Line("if (state == {:#x}u) break;", rng_.Next() >> 32 | 1U << 31);
    Block(scope, rng_.Between(6, 26));
    const int sink = rng_.Between(0, 2);
    if (sink == 0) {
      const int bins = rng_.Pick(std::array{7, 16, 64});
      w_.Output("histogram", kU32, {{"", "0", std::to_string(bins)}}, 0, 100);
      w_.Line("histogram[{} % {}]++;", Target(scope), bins);
    } else if (sink == 1) {
      w_.Output("trace", kU32, {i}, 0, 100);
      w_.Line("trace[{}] = {};", index, Target(scope));
    }
  };
  if (rng_.Chance(0.3)) {
    w_.Open("for (const {} *next = data; next < data + {}; next++)", CType(type), i.end);
    body("*next", "next - data");
    w_.Close();
  } else {
    w_.For({i}, [&] { body(data.At(), i.var); });
  }
  if (has_balance_) results.emplace_back("(uint32_t)balance");
  w_.Return(kU32, base::Join(results, rng_.Chance(0.5) ? " ^ " : " + "));
  return w_.Finish("Folds an array of integers into a checksum, through data-dependent branches.");
}

}  // namespace

datasets::Kernel GenerateBranchy(base::Rng& rng) { return Branchy(rng).Generate(); }

}  // namespace passgym::kernels
