// A session as the service holds it. Its module is built only when a request needs it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/lru_cache.h"
#include "service/api/function_list.h"
#include "service/compiler/inliner_run.h"
#include "service/compiler/live_module.h"
#include "service/compiler/pass_runner.h"
#include "service/compiler/target.h"
#include "service/proto/wire.h"

namespace passgym::service {

// The passes and the back end for one target and set of flags, shared by its sessions.
struct Toolset {
  std::vector<std::string> llvm_options;
  PassRunner passes;
  std::unique_ptr<llvm::TargetMachine> back_end;
};

// What a session starts from.
struct Origin {
  Snapshot start;
  base::Digest digest;               // Of the bitcode and the flags.
  std::vector<std::string> options;  // The pipeline's.
  std::shared_ptr<Toolset> tools;
  int64_t max_instructions = 0;
  std::string closing;  // Passes for a copy of the module, before anything is made of it.
};

struct KnownStep {
  std::string text;
  base::Digest key;  // Of the state after it.
};

// Call UseLlvmOptions(tools().llvm_options) before anything else.
class HeldSession {
 public:
  HeldSession(std::shared_ptr<const Origin> origin, base::LruCache<Snapshot>& snapshots);

  // Takes steps that are known to work, from the latest of their states that is at hand.
  void CatchUp(std::span<const KnownStep> steps);

  void Apply(const std::string& step);
  const std::string& GenerateObject();  // Valid until the next step.

  // The module as it leaves the session: a copy, after the closing passes.
  OwnedModule Closed();

  // See GenerateFunctionSizes. The session is back at its start afterwards.
  FunctionSizes SizeFunctions(const std::vector<std::string>& names);

  // Returns its memory to the system. The session is then at its start.
  void FreeModule();

  // The call that the step asks about after these answers. It goes on from the last such question
  // if it can.
  std::optional<PendingCall> AskInliner(const std::string& step, const std::vector<bool>& answers);

  std::string Remarks(const proto::Remarks& request);

  // A session of the same program, which can catch up with this one without running a pass.
  HeldSession Fork();

  LiveModule& live();
  Toolset& tools() const { return *origin_->tools; }

 private:
  void Close(const OwnedModule& module);
  bool Restore(const base::Digest& key);
  void Remember();

  std::shared_ptr<const Origin> origin_;
  base::LruCache<Snapshot>& snapshots_;
  std::unique_ptr<LiveModule> live_;
  std::string object_;
  base::Digest object_state_;
  std::unique_ptr<InlinerRun> inliner_;
  base::Digest inliner_state_;
};

}  // namespace passgym::service
