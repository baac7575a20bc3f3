// A module that steps are applied to, which always knows its state.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "service/api/state.h"
#include "service/compiler/counter.h"
#include "service/compiler/fingerprint.h"
#include "service/compiler/owned_module.h"
#include "service/compiler/snapshot.h"

namespace passgym::service {

class PassRunner;

class LiveModule {
 public:
  // `program` stands for the input and its flags in every key. `options` are the pipeline's.
  LiveModule(const Snapshot& snapshot, base::Digest program, std::vector<std::string> options = {});

  // Runs a step that is known to work, and leaves the state stale until Refresh.
  void Replay(const std::string& step, PassRunner& runner);
  void Refresh();

  // Runs a step and verifies what it changed. After a CompilerFailure the module is unusable.
  void Apply(const std::string& step, PassRunner& runner, int64_t max_instructions);

  // Count vectors come as the bytes of their int64 values. Valid until the next step.
  const std::string& Read(View view);

  Snapshot Save();

  // For a last use that changes it. Only the destructor may follow.
  const OwnedModule& Surrender() { return module_; }

  const State& state() const { return state_; }
  const llvm::Module& module() const { return *module_; }

 private:
  std::string Compute(View view);

  OwnedModule module_;
  base::Digest program_;
  std::vector<std::string> options_;
  bool has_profile_summary_;
  Fingerprinter fingerprinter_;
  Fingerprint fingerprint_;
  Counter counter_;
  State state_;
  std::map<View, std::string> views_;
};

}  // namespace passgym::service
