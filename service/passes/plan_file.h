// Plans that the plugin reads from a file. Any mistake in one is a fatal error.
#pragma once

#include <string>

#include <llvm/Passes/PassBuilder.h>

#include "plan/plan_json.h"
#include "service/passes/context.h"

namespace passgym::service {

class PlanFile {
 public:
  // `parameter` is that of plan::PlanPass.
  explicit PlanFile(llvm::StringRef parameter);

  // Sets the plan's LLVM options too.
  void AddPasses(llvm::PassBuilder& builder, const PassContext& context,
                 llvm::ModulePassManager& passes) const;

  plan::Replay& replay() { return replay_; }

 private:
  std::string path_;
  plan::Replay replay_;
};

[[noreturn]] void RefuseFile(const std::string& path, const std::string& why);

// `path` is the file that the pipeline comes from.
void AddPipelineAndOptions(const plan::Pipeline& pipeline, const std::string& path,
                           llvm::PassBuilder& builder, const PassContext& context,
                           llvm::ModulePassManager& passes);

// passgym-plan<FILE> runs the plan in a file that `tune`, `suggest` or `apply` wrote.
void RegisterPlanPass(llvm::PassBuilder& builder, PassContext& context);

}  // namespace passgym::service
