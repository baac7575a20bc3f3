// passgym's policies, for a C++ program of your own. See docs/install.md.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace passgym::embed {

struct Request {
  std::string program;             // A source or IR file, or a manifest.
  std::vector<std::string> flags;  // For clang.
  int tries = 8;                   // Candidates to compile.
  std::string output;              // If given, a .o, .s, .ll or .bc file to write.
};

struct Suggestion {
  double baseline = 0;  // Plain clang's cost,
  double cost = 0;      // and the pipeline's, which is never more.
  std::string passes;
  std::vector<std::string> opt_args;
  std::vector<std::string> codegen_args;
  bool checked = false;  // Whether the result was run and compared with clang's.
  std::vector<std::string> notes;
};

// Throws std::invalid_argument for bad input, and std::runtime_error for a broken installation.
// LLVM runs in another process, so it cannot clash with one that your program links. Threads may
// share an advisor.
class __attribute__((visibility("default"))) Advisor {
 public:
  // A policy's file, or a pretrained one's name, such as "size" or "runtime".
  explicit Advisor(const std::string& policy);

  Suggestion Suggest(const Request& request) const;

 private:
  struct Loaded;
  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace passgym::embed
