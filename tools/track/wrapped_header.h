// A header made ready for every compiler of a matrix.
#pragma once

#include <string>
#include <vector>

#include "tools/track/product.h"
#include "tools/track/wrappers.h"

namespace passgym::track {

struct WrapOptions {
  std::vector<std::string> patterns = {"*"};
  std::vector<int64_t> constants;  // To try first.
};

// What the wrappers of the header are compiled as: C++ for .hpp and its like, or if the flags say
// so.
service::Program WrapperProgram(const std::string& header, const std::vector<std::string>& flags);

class WrappedHeader {
 public:
  // Reads it once for each target and set of flags. A function gets the same constants in all of
  // them, if it can. Throws InputError if clang can read it in none, or nothing matches.
  WrappedHeader(std::string header, const WrapOptions& options, service::Program program,
                const std::vector<Compiler>& compilers, int jobs,
                const service::ServiceOptions& limits);

  std::vector<std::string> Unmatched(std::vector<std::string> patterns) const;

  // `index` is the compiler's place among those above. Threads may call it at once.
  Product Examine(size_t index, const Compiler& compiler, service::Service& service) const;

 private:
  struct View {
    WrapperBench clang;
    std::string failure;
    std::vector<Declaration> declarations;
    std::vector<Wrapper> wrappers;
  };

  void Read(View& view, const WrapOptions& options) const;
  void RefuseIfEmpty(const WrapOptions& options) const;

  std::string header_;
  service::Program program_;
  std::vector<View> views_;
  std::vector<size_t> view_of_compiler_;
};

}  // namespace passgym::track
