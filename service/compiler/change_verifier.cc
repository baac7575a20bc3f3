#include "service/compiler/change_verifier.h"

#include <array>

#include <llvm/IR/Verifier.h>

namespace passgym::service {
namespace {

using Function = Fingerprint::Function;

// Whether a function's attributes make demands of the calls to it, or of the uses of an argument.
bool BindsCalls(llvm::AttributeList attributes) {
  using llvm::Attribute;
  static constexpr std::array kBinding = {Attribute::ImmArg, Attribute::InAlloca,
                                          Attribute::Preallocated, Attribute::Speculatable,
                                          Attribute::SwiftError};
  return llvm::any_of(kBinding, [&](auto kind) { return attributes.hasAttrSomewhere(kind); });
}

// Whether the change may be at odds with something outside the function. `was` is null if the
// function is new.
bool ReachesOutside(const Function* was, const Function& now) {
  if (was == nullptr) return !now.function->isDeclaration() || now.function->hasComdat();
  return was->header != now.header || (was->attributes != now.attributes &&
                                       (BindsCalls(was->attributes) || BindsCalls(now.attributes)));
}

}  // namespace

std::string VerifyChange(const llvm::Module& module, const Fingerprint& before,
                         const Fingerprint& after, bool only_function_passes) {
  std::string complaint;
  if (before.content == after.content) return complaint;
  llvm::raw_string_ostream stream(complaint);
  llvm::DenseMap<const llvm::Function*, const Function*> earlier(before.functions.size());
  for (const Function& was : before.functions) earlier[was.function] = &was;
  const auto reaches_outside = [&](const Function& now) {
    return ReachesOutside(earlier.lookup(now.function), now);
  };
  if (!only_function_passes &&
      (before.variables != after.variables || llvm::any_of(after.functions, reaches_outside))) {
    llvm::verifyModule(module, &stream);
    return complaint;
  }
  for (const Function& now : after.functions) {
    const Function* was = earlier.lookup(now.function);
    if (was != nullptr && was->header == now.header && was->attributes == now.attributes &&
        was->body == now.body) {
      continue;
    }
    if (llvm::verifyFunction(*now.function, &stream)) break;
  }
  return complaint;
}

}  // namespace passgym::service
