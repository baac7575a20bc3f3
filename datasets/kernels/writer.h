// Writes a kernel's C source and its KernelCall together, so that the two cannot disagree.
//
// The writer itself draws the choices that every family shares: the index type, `restrict`, flat or
// multidimensional arrays, fixed or run-time sizes, and the number of cases.
#pragma once

#include <format>
#include <functional>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "datasets/kernels/c_syntax.h"
#include "datasets/kernels/kernel.h"

namespace passgym::kernels {

class Writer {
 public:
  using Body = std::function<void()>;
  using LoopBody = std::function<void(const Offsets&)>;

  enum class Indices { kAny, kSigned };
  struct Schedule {
    int tile = 0;    // Of the innermost three loops, whose bounds must be independent; 0 for none.
    int unroll = 1;  // Of the innermost loop. The body is written once more, for the remainder.
  };

  struct Style {
    service::ScalarType index_type;
    std::string_view index_name;
    bool restricted;
    bool flat;
    double fixed_chance;  // That a size is a macro.
  };

  static Style PickStyle(base::Rng& rng, Indices indices = Indices::kAny);

  Writer(base::Rng& rng, Style style);
  explicit Writer(base::Rng& rng, Indices indices = Indices::kAny)
      : Writer(rng, PickStyle(rng, indices)) {}

  std::string_view index_type() const { return style_.index_name; }

  // Declares a size, as an argument or a macro, and returns a loop of `var` over it. `value` is
  // that of the first case; later cases are smaller. No local may share an argument's name.
  Loop Size(const std::string& name, const std::string& var, int value);
  void Scalar(const std::string& name, service::ScalarType type, double value);
  void Null(const std::string& name);
  // Each axis ends at a Size() or at a number.
  Array Input(const std::string& name, service::ScalarType type, const std::vector<Loop>& axes,
              double low, double high);
  Array Output(const std::string& name, service::ScalarType type, const std::vector<Loop>& axes,
               double low, double high);

  // A newline in the text starts a continuation line.
  template <typename... Args>
  void Line(std::format_string<Args...> format, Args&&... args) {
    Append(std::format(format, std::forward<Args>(args)...));
  }
  // Writes "TEXT {" and indents until Close().
  template <typename... Args>
  void Open(std::format_string<Args...> format, Args&&... args) {
    Append(std::format(format, std::forward<Args>(args)...) + " {");
    function_.scopes.emplace_back();
  }
  // Literal lines, indented by the braces that they end or start with.
  void Lines(std::initializer_list<std::string_view> lines);
  void Else(const std::string& condition = "");
  void Close();

  // With no loops, just the body.
  void For(const std::vector<Loop>& loops, const Body& body);
  void Nest(std::vector<Loop> loops, Schedule schedule, const LoopBody& body);
  // A loop in steps of `step` for as long as a whole step fits, then one for the remainder. The
  // body is told how many iterations to cover.
  void Strided(const Loop& loop, int step, const std::function<void(int)>& body);

  // Puts a macro, a struct or a table above the current function, unless it is already there.
  void Declare(const std::string& text);
  // Defines `static SIGNATURE` above the current function, unless it is already defined.
  void Helper(const std::string& signature, const Body& body);
  // Defines `static void NAME`, taking those of the kernel's arguments that `body` mentions, and
  // returns their names.
  std::vector<std::string> Subroutine(const std::string& name, const Body& body);
  // Writes `body` in place or, at random, as a call to a subroutine.
  void MaybeOutline(const std::string& name, const Body& body);

  void Return(service::ScalarType type, const std::string& value);
  datasets::Kernel Finish(const std::string& comment);

 private:
  struct Function {
    std::string text;
    std::vector<std::set<std::string>> scopes{1};  // The counters Strided() declared in each.
  };

  Array Buffer(service::Argument argument, const std::vector<Loop>& axes);
  void Append(std::string_view text);
  std::string Capture(const Body& body);

  base::Rng& rng_;
  Style style_;

  service::KernelCall call_;
  std::map<std::string, std::string> parameters_;  // The C declaration of each argument.
  std::map<std::string, int> macros_;
  std::set<std::string> declared_;  // Declarations, and the signatures of helpers.
  std::string helpers_;
  Function function_;
};

}  // namespace passgym::kernels
