// A sample's module and passes in the test's own process, where no cache can come between them.
#pragma once

#include "service/compiler/llvm_options.h"
#include "service/compiler/owned_module.h"
#include "service/compiler/pass_runner.h"
#include "service/compiler/target.h"
#include "tests/support/fixtures.h"

namespace passgym::test {

struct InProcess {
  explicit InProcess(const Session& session)
      : module((InitializeLlvm(), session.unit()->bitcode), "module"),
        runner(CreateOptMachine(module->getTargetTriple(), Cc1Args(session.unit()->cc1_args)), {}) {
  }

  OwnedModule module;
  PassRunner runner;
};

}  // namespace passgym::test
