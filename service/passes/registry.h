// Our own passes, for the service and for the plugin. docs/actions.md gives their parameters.
#pragma once

#include <functional>

#include <llvm/ADT/StringRef.h>

namespace llvm {
class PassBuilder;
}

namespace passgym {

// Given "name=value" for each passgym-option<name=value> as it is parsed. False refuses it.
using OptionHandler = std::function<bool(llvm::StringRef option)>;

void RegisterOurPasses(llvm::PassBuilder& builder, OptionHandler on_option);

}  // namespace passgym
