#include "service/client/runner.h"

#include <format>

#include "service/client/kernel_runner.h"
#include "service/client/main_runner.h"

namespace passgym::service {

std::unique_ptr<Runner> Runner::Create(Setup setup) {
  if (setup.unit->program.kernel) return std::make_unique<KernelRunner>(std::move(setup));
  return std::make_unique<MainRunner>(std::move(setup));
}

void Runner::RefuseBaseline(const Unit& unit, const std::string& why, int signal) {
  const std::string text =
      std::format("plain clang {} fails on {}", plan::BaselineLevel(unit.goal), why);
  if (signal == SIGILL) throw CannotRunHere(text + "; is it compiled for another processor?");
  // Nobody can correct a generated program, and some of Csmith's never end.
  if (unit.program.manifest.empty()) throw CannotRunHere(text);
  const bool may_overrun = unit.program.kernel && (signal == SIGSEGV || signal == SIGBUS);
  if (may_overrun && why.find(" outside ") == std::string::npos && !unit.IsPositionIndependent()) {
    throw CannotRunHere(text + "; a kernel that refers to a library's data needs -fPIE or -fPIC");
  }
  throw base::InputError(unit.program.Label() + ": " + text +
                         (may_overrun ? "; are the buffers' shapes and ranges right?" : ""));
}

}  // namespace passgym::service
