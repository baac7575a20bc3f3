// The machines that `opt` and clang would set up for one set of flags.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace passgym::service {

// The arguments that clang's driver gives its compiler proper, which spell out every default.
class Cc1Args {
 public:
  explicit Cc1Args(std::vector<std::string> args) : args_(std::move(args)) {}

  bool Has(std::string_view flag) const;
  // What follows each `flag`: the next argument or, if `flag` ends in '=', the rest of its own.
  std::vector<std::string> Values(std::string_view flag) const;
  // The last of them, or empty.
  std::string Value(std::string_view flag) const;

  std::string cpu() const { return Value("-target-cpu"); }
  std::string features() const;
  std::vector<std::string> llvm_options() const { return Values("-mllvm"); }

 private:
  std::vector<std::string> args_;
};

// Throws InputError.
const llvm::Target& FindTarget(const llvm::Triple& triple);

// The machine of `opt OptArgs(...)` on a module for `triple`. Throws InputError.
std::unique_ptr<llvm::TargetMachine> CreateOptMachine(const llvm::Triple& triple,
                                                      const Cc1Args& cc1);
std::vector<std::string> OptArgs(const Cc1Args& cc1);

// Gives clang's CPU and features to a module whose functions name none, as `opt` does when given
// the arguments that this returns. Without them, passes would price code for a generic machine.
std::vector<std::string> AddMissingCpu(llvm::Module& module, const Cc1Args& cc1);

// The machine that clang generates code with.
std::unique_ptr<llvm::TargetMachine> CreateClangMachine(const Cc1Args& cc1);

}  // namespace passgym::service
