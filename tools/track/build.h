// One way to compile: a cell of the matrix, as it is stored under a label.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace passgym::track {

struct Build {
  // These tell the builds of a label apart.
  std::string compiler;  // As the user typed it.
  std::string variant;   // One of --flags.
  std::string flags;     // Those after --.
  std::string target;    // The architecture, or the triple if the user gave one.
  std::string cpu;       // The analyser's model. Empty if there is none.

  std::string architecture;
  std::string version;   // The compiler's.
  std::string analyser;  // The version of LLVM.

  int64_t id = 0;
  std::string name;  // From NameBuilds.

  bool IsForThisMachine() const;  // By its architecture.
};

// Names each by its compiler, variant and target, and by more where that is not enough.
void NameBuilds(std::vector<Build>& builds);

// Higher if they differ in less. The compiler counts most.
int Likeness(const Build& one, const Build& other);

// Pairs the builds of two labels, each with its likest on the same architecture. One with two
// equally alike is left out.
std::vector<std::pair<Build, Build>> Counterparts(std::vector<Build> before,
                                                  std::vector<Build> after);

}  // namespace passgym::track
