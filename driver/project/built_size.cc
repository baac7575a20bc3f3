#include "driver/project/built_size.h"

#include <format>

#include "base/text.h"
#include "datasets/dataset.h"
#include "service/client/installation.h"

namespace passgym {

std::optional<double> BuiltSize(const Member::Variant& variant, bool is_built,
                                const std::optional<std::filesystem::path>& config,
                                Service& service) try {
  const TempDir scratch;
  std::filesystem::path object = variant.output;
  if (!is_built || (object.extension() != ".o" && object.extension() != ".obj") ||
      !std::filesystem::exists(object)) {
    if (!config) return std::nullopt;
    object = scratch / "built.o";
    const Program program = FindProgram(variant.program, variant.flags);
    std::vector<std::string> argv = {
        "/usr/bin/env",
        std::format("PASSGYM_OPTIONS={} {}", ShellCommand({"--config", *config}),
                    EnvironmentVariable("PASSGYM_OPTIONS")),
        InstalledFile("bin/passgym-cc")};
    Append(argv, program.flags);
    if (!program.IsIr()) argv.emplace_back(program.language == Language::kC ? "-xc" : "-xc++");
    Append(argv, {"-c", program.name, "-o", object});
    RunProcess(argv);
  }
  return static_cast<double>(service.ObjectSize(ReadFile(object, SIZE_MAX)));
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace passgym
