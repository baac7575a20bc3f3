// Our own passes, for the service and for the plugin. docs/actions.md gives their parameters.
#pragma once

#include "service/passes/context.h"

namespace llvm {
class PassBuilder;
}

namespace passgym::service {

// The context must outlive the builder and the passes.
void RegisterOurPasses(llvm::PassBuilder& builder, PassContext& context);

}  // namespace passgym::service
