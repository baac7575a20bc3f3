// What ld.lld needs to apply a plan.
#pragma once

#include <string>
#include <vector>

namespace passgym::service {

bool IsWasmLinker(const std::string& linker);

// The program that stands for wasm-ld where that is to run our passes.
std::string WasmLinkerWithPasses();

// `job` is the linker's own command, with no passes of ours. Throws InputError, with the cause and
// the flag that mends it, unless it can load our plugin and its passes are those that guards
// follow.
void CheckLinkerJob(const std::vector<std::string>& job);

// The same for clang's flags.
void CheckLinkFlags(const std::vector<std::string>& flags);

// What to do about a link that has failed with this output. Empty if that is not known.
std::string AdviceOnLink(std::string_view output);

// The linker's arguments that put these passes in place of its own.
std::vector<std::string> PassesForLinker(const std::string& passes,
                                         const std::vector<std::string>& llvm_options);

}  // namespace passgym::service
