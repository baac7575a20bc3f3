// Whether a function can bear the two options that make its code depend on other functions'.
#pragma once

namespace llvm {
class Function;
}

namespace passgym {

bool SuitsOutliner(const llvm::Function& function);
bool SuitsIpra(const llvm::Function& function);

}  // namespace passgym
