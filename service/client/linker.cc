#include "service/client/linker.h"

#include <algorithm>
#include <format>

#include "base/text.h"
#include "service/client/clang.h"

namespace passgym::service {
namespace {

using Args = std::vector<std::string>;

constexpr size_t kMaxOutputBytes = size_t{1} << 30;

bool NeedsCxxLibrary(const Unit& unit) {
  return std::ranges::any_of(unit.program.Parts(),
                             [](const Program& part) { return part.language == Language::kCxx; }) ||
         std::ranges::any_of(unit.externals, [](const std::string& symbol) {
           return symbol.starts_with("_Z") || symbol.starts_with("__gxx_");
         });
}

std::string RunLinker(const Unit& unit, const Args& inputs, const base::TempDir& scratch,
                      const ServiceOptions& options) {
  Args args = unit.clang_flags;
  if (NeedsCxxLibrary(unit)) args.emplace_back("--driver-mode=g++");
  base::Append(args, inputs);
  base::Append(args, unit.program.link_flags);
  // A program that is run from memory finds its libraries where the linker did.
  const Args& flags = unit.program.link_flags;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (!flags[i].starts_with("-L")) continue;
    const std::string folder =
        flags[i] == "-L" && i + 1 < flags.size() ? flags[i + 1] : flags[i].substr(2);
    base::Append(args, {"-Xlinker", "-rpath", "-Xlinker", folder});
  }
  if (std::ranges::count(args, "-fopenmp") > 0) {
    const auto libraries =
        std::filesystem::canonical(Clang::Find().path()).parent_path() / "../lib";
    base::Append(args, {"-Xlinker", "-rpath", "-Xlinker", libraries});
  }
  base::Append(args, {"-lm", "-Qunused-arguments", "-o", scratch / "linked"});
  Clang::Find().Run(args, {.timeout = options.timeout, .heartbeat = options.heartbeat},
                    unit.program.Label() + ": linking");
  return base::ReadFile(scratch / "linked", kMaxOutputBytes);
}

}  // namespace

std::string LinkExecutable(const Unit& unit, const std::string& object, int offset,
                           const ServiceOptions& options) {
  if (unit.link) return object;
  const base::TempDir scratch;
  // Linkers put this section ahead of all other code, so it shifts everything that follows.
  const std::string padding = std::format(
      ".section .note.GNU-stack,\"\",%progbits\n"
      ".section .text.unlikely,\"ax\",%progbits\n.p2align 6\n.skip {}\n",
      64 + offset);
  Args inputs = {scratch.Write("padding.s", padding), scratch.Write("program.o", object)};
  if (!unit.IsPositionIndependent()) inputs.emplace_back("-no-pie");
  return RunLinker(unit, inputs, scratch, options);
}

std::string LinkLibraries(const Unit& unit, const ServiceOptions& options) {
  if (unit.program.link_flags.empty() && std::ranges::count(unit.cc1_args, "-fopenmp") == 0)
    return "";
  const base::TempDir scratch;
  Args inputs = {"-shared", "-Wl,--no-as-needed,-Bsymbolic"};
  for (const std::string& symbol : unit.externals) base::Append(inputs, {"-u", symbol});
  return RunLinker(unit, inputs, scratch, options);
}

}  // namespace passgym::service
