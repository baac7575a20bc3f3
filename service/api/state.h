// What client and service know about a module without holding it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/digest.h"
#include "plan/llvm_options.h"

namespace passgym::service {

struct State {
  // Equal for two modules on which every pass acts alike. Besides `content` it covers the program
  // they came from, its flags, and what printed IR hides, such as the order of use lists.
  base::Digest key;
  // Within one program, equal for two modules that print alike.
  base::Digest content;
  int64_t instructions = 0;

  // The same module in a session with these LLVM options.
  State Under(const std::vector<std::string>& options) const {
    State state = *this;
    for (const std::string& option : options) {
      if (!plan::IsForBackEndAlone(option)) state.key = state.key.Then(option);
    }
    return state;
  }
};

// The object file that a module compiles to.
struct Measurement {
  int64_t size = 0;  // Text plus data, as llvm-size prints them.
  base::Digest object;
};

// What the service can read off a module. The numbers travel in the protocol.
enum class View {
  kAutophase,
  kInstCount,
  kFeatures,
  kIr,
  kBitcode,
  kIrHash,
  kFunctions,
  kFunctionCounts,
  kTokens,
  kGraph,
  kIr2Vec,
  kProgramFeatures
};

}  // namespace passgym::service
