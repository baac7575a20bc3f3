#include "service/passes/pass_gate.h"

#include <list>

namespace passgym::service {

PassGate::PassGate(llvm::Module& module)
    : context_(module.getContext()), earlier_(context_.getOptPassGate()) {
  for (const llvm::Function& function : module) {
    for (const llvm::Attribute attribute : function.getAttributes().getFnAttrs()) {
      llvm::StringRef pass = attribute.isStringAttribute() ? attribute.getKindAsString() : "";
      if (pass.consume_front(kSkipAttribute))
        skipped_.emplace(pass, "function (" + function.getName().str() + ")");
    }
  }
  if (!skipped_.empty()) context_.setOptPassGate(*this);
}

void PassGate::InstallForGood(llvm::Module& module) {
  static auto& gates = *new std::list<PassGate>();
  gates.emplace_back(module);
}

void PassGate::Remove() { context_.setOptPassGate(earlier_); }

bool PassGate::shouldRunPass(llvm::StringRef pass, llvm::StringRef description) const {
  return !skipped_.contains({pass.str(), description.str()}) &&
         (!earlier_.isEnabled() || earlier_.shouldRunPass(pass, description));
}

}  // namespace passgym::service
