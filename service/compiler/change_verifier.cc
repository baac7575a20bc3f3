#include "service/compiler/change_verifier.h"

#include <llvm/IR/Verifier.h>

namespace passgym {
namespace {

using Function = Fingerprint::Function;

// Whether a function that was not touched itself may have become invalid. Equal structures have
// the same functions in the same order.
bool MayBreakOthers(const Fingerprint& before, const Fingerprint& after) {
  if (before.structure != after.structure) return true;
  return !std::ranges::equal(before.functions, after.functions, [](const auto& a, const auto& b) {
    return a.attributes == b.attributes || (!BindsCalls(a.attributes) && !BindsCalls(b.attributes));
  });
}

}  // namespace

ChangeVerifier::ChangeVerifier(const llvm::Module& module) : module_(module) {
  for (const llvm::Function& function : module) plain_.Learn(function);
}

std::string ChangeVerifier::Complaint(const Fingerprint& before, const Fingerprint& after,
                                      bool only_function_passes) {
  std::string complaint;
  if (before.content == after.content) return complaint;
  llvm::raw_string_ostream stream(complaint);
  if (!only_function_passes && MayBreakOthers(before, after)) {
    llvm::verifyModule(module_, &stream);
    return complaint;
  }
  llvm::DenseMap<const llvm::Function*, const Function*> earlier(before.functions.size());
  for (const Function& was : before.functions) earlier[was.function] = &was;
  for (const Function& now : after.functions) {
    const Function* was = earlier.lookup(now.function);
    if (was != nullptr && was->attributes == now.attributes) {
      if (was->body == now.body) continue;
      if (before.structure == after.structure && plain_.IsValid(*now.function)) continue;
    }
    if (llvm::verifyFunction(*now.function, &stream)) break;
    plain_.Learn(*now.function);
  }
  return complaint;
}

}  // namespace passgym
