// Has the back end skip a pass on each function that has the attribute "passgym-skip-PASS". LLVM
// asks only about passes that it would also skip for `optnone`.
#pragma once

#include <set>
#include <string>
#include <utility>

#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>

namespace passgym::service {

inline constexpr llvm::StringLiteral kSkipAttribute = "passgym-skip-";

class PassGate : public llvm::OptPassGate {
 public:
  // Becomes the gate of the module's context, if any function asks for it.
  explicit PassGate(llvm::Module& module);

  // For a back end that is not ours to run. A gate has to outlive its context, so it is never
  // freed.
  static void InstallForGood(llvm::Module& module);

  // Gives the context its earlier gate again.
  void Remove();

  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef description) const override;
  bool isEnabled() const override { return true; }

 private:
  llvm::LLVMContext& context_;
  llvm::OptPassGate& earlier_;
  std::set<std::pair<std::string, std::string>>
      skipped_;  // A pass, and how LLVM describes a function.
};

}  // namespace passgym::service
