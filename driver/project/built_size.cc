#include "driver/project/built_size.h"

#include <format>

#include "base/text.h"
#include "datasets/dataset.h"
#include "service/client/installation.h"

namespace passgym::driver {

std::optional<double> BuiltSize(const Member::Variant& variant, bool is_built,
                                const std::optional<std::filesystem::path>& config,
                                service::Service& service) try {
  const base::TempDir scratch;
  std::filesystem::path object = variant.output;
  if (!is_built || (object.extension() != ".o" && object.extension() != ".obj") ||
      !std::filesystem::exists(object)) {
    if (!config) return std::nullopt;
    object = scratch / "built.o";
    const service::Program program = datasets::FindProgram(variant.program, variant.flags);
    std::vector<std::string> argv = {
        "/usr/bin/env",
        std::format("PASSGYM_OPTIONS={} {}", base::ShellCommand({"--config", *config}),
                    base::EnvironmentVariable("PASSGYM_OPTIONS")),
        service::InstalledFile("bin/passgym-cc")};
    base::Append(argv, program.flags);
    if (!program.IsIr())
      argv.emplace_back(program.language == service::Language::kC ? "-xc" : "-xc++");
    base::Append(argv, {"-c", program.name, "-o", object});
    base::RunProcess(argv);
  }
  return SizeOfFile(object, service);
} catch (const base::Error&) {
  return std::nullopt;
}

std::optional<double> SizeOfFile(const std::filesystem::path& file, service::Service& service) try {
  return static_cast<double>(service.ObjectSize(base::ReadFile(file, SIZE_MAX)));
} catch (const base::Error&) {
  return std::nullopt;
}

}  // namespace passgym::driver
