#include "service/passes/fast_math.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "service/passes/apart.h"
#include "service/passes/parameters.h"

namespace passgym::service {

std::optional<FastMathPass> FastMathPass::Parse(llvm::StringRef parameters) {
  using Flags = llvm::FastMathFlags;
  FastMathPass pass;
  for (const llvm::StringRef name : Pieces(parameters, ';')) {
    const auto set = llvm::StringSwitch<void (Flags::*)(bool)>(name)
                         .Case("fast", &Flags::setFast)
                         .Case("reassoc", &Flags::setAllowReassoc)
                         .Case("nnan", &Flags::setNoNaNs)
                         .Case("ninf", &Flags::setNoInfs)
                         .Case("nsz", &Flags::setNoSignedZeros)
                         .Case("arcp", &Flags::setAllowReciprocal)
                         .Case("contract", &Flags::setAllowContract)
                         .Case("afn", &Flags::setApproxFunc)
                         .Default(nullptr);
    if (set == nullptr) return std::nullopt;
    (pass.flags.*set)(true);
  }
  return pass.flags.any() ? std::optional(pass) : std::nullopt;
}

llvm::PreservedAnalyses FastMathPass::run(llvm::Module& module,
                                          llvm::ModuleAnalysisManager& /*analyses*/) const {
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(llvm::Attribute::StrictFP) ||
        function.hasFnAttribute(kIsApart))
      continue;
    // The vectoriser looks here for minima and maxima, whose phis later passes make without flags.
    if (flags.noNaNs()) function.addFnAttr("no-nans-fp-math", "true");
    if (flags.noInfs()) function.addFnAttr("no-infs-fp-math", "true");
    if (flags.noSignedZeros()) function.addFnAttr("no-signed-zeros-fp-math", "true");
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::isa<llvm::FPMathOperator>(instruction)) instruction.setFastMathFlags(flags);
    }
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
