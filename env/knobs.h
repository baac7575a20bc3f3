// The actions that the speed objectives add to the default set: specialisation, loop
// transformations, loop hints and LLVM options. Trained agents depend on their order.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace passgym {

// Where among the baseline's stages a knob acts.
enum class Stage {
  kStart,
  kBeforeInliner,     // After baseline-early.
  kBeforeVectorizer,  // After baseline-inline.
  kEnd,
};

// Actions of which it makes sense to take at most one.
struct Knob {
  struct Setting {
    std::string name;
    std::string passes;
    double promise;  // Roughly how often it helps a training kernel, from 1 to 10.
    // It is 0 for those that the contract leaves out.
  };

  Stage stage;
  std::vector<Setting> settings;
};

// Within a stage, in the order in which they work best.
std::span<const Knob> Knobs();

}  // namespace passgym
