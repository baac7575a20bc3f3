// The passes of the user's own build, as far as a module can tell what they are.
#pragma once

#include <memory>
#include <optional>

#include <llvm/IR/PassManager.h>
#include <llvm/Passes/OptimizationLevel.h>

#include "service/passes/context.h"
#include "service/passes/contract/functions.h"

namespace llvm {
class TargetMachine;
class TargetSubtargetInfo;
namespace cl {
class Option;
}  // namespace cl
}  // namespace llvm

namespace passgym::service {

class FeatureRecorder;

// From "O1", "O2", "O3", "Os" or "Oz".
std::optional<llvm::OptimizationLevel> LevelNamed(llvm::StringRef name);

// One that takes the processor from each function's attributes.
std::unique_ptr<llvm::TargetMachine> MachineFor(const llvm::Module& module);

// What the back end knows of the function's processor.
const llvm::TargetSubtargetInfo& SubtargetOf(const llvm::Function& function);

// Gives it the attributes for size that clang's front end does at the level.
void MarkForLevel(llvm::Function& function, llvm::OptimizationLevel level);

// Where a compile for LTO ran at another level than its command's, this attribute names that one.
inline constexpr const char* kOwnLevel = "passgym-level";

// While one lives, the pipeline's options for passes do not hold. A second one changes nothing, so
// other threads may run passes meanwhile.
class HiddenOptions {
 public:
  explicit HiddenOptions(const PassContext& context);
  HiddenOptions(const HiddenOptions&) = delete;
  HiddenOptions& operator=(const HiddenOptions&) = delete;
  ~HiddenOptions();

 private:
  std::vector<std::pair<llvm::cl::Option*, std::string>> hidden_;
};

// The pipeline's own options do not hold while these run. They use analyses of their own, so the
// caller has to drop its.
struct Reference {
  enum class Extent { kInlining, kAll };

  // Runs on these functions alone. The rest keep their bodies, and all keep their goal.
  void RunOn(const FunctionGroup& functions, Extent extent) const;

  // Marks it for the level or, at a link, for that of its own compile.
  void Mark(llvm::Function& function) const;

  // Whether the module is marked for -Oz, and the level is another.
  bool InlinesMoreThan(const llvm::Module& module) const;

  // Leaves the module as the user's own build would.
  void Run(llvm::Module& module) const;

  llvm::OptimizationLevel level;
  const PassContext* context;
  FeatureRecorder* recorder = nullptr;
};

// passgym-reference<LEVEL>
struct ReferencePass : llvm::PassInfoMixin<ReferencePass> {
  static std::optional<ReferencePass> Parse(llvm::StringRef parameters, PassContext& context);
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  Reference reference;
};

}  // namespace passgym::service
