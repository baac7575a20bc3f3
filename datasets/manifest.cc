#include "datasets/manifest.h"

#include <optional>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "base/toml_field.h"
#include "datasets/manifest_flags.h"
#include "datasets/manifest_kernel.h"
#include "datasets/manifest_limits.h"
#include "datasets/manifest_main.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;

Program ReadSource(const TomlField& source, const std::vector<std::string>& flags) {
  const fs::path path = source.Path();
  std::error_code error;
  if (!fs::is_regular_file(path, error)) {
    source.Refuse(path.string() + ": " +
                  (error ? "cannot read: " + error.message() : "not a regular file"));
  }
  const auto read = [&] { return Program::FromFile(path, flags); };
  // With a known extension, only the flags can be wrong.
  return LanguageOf(path) ? read() : source.Blame(read);
}

Program ReadSources(const TomlField& manifest, const fs::path& directory,
                    const std::vector<std::string>& more_flags) {
  const TomlField list = manifest.Require("sources");
  const std::vector<TomlField> sources = list.Items();
  if (sources.empty()) list.Refuse("needs at least one file");

  std::vector<std::string> flags;
  if (const auto field = manifest.Find("flags")) {
    flags = ReadCompileFlags(*field, directory);
    const fs::path first = sources.front().Path();
    if (LanguageOf(first)) field->Blame([&] { Program::FromFile(first, flags); });
  }
  Append(flags, more_flags);

  Program program = ReadSource(sources.front(), flags);
  std::set<fs::path> seen = {fs::canonical(program.name)};
  for (size_t i = 1; i < sources.size(); ++i) {
    const Program other = ReadSource(sources[i], flags);
    if (!seen.insert(fs::canonical(other.name)).second) {
      sources[i].Refuse(other.name + " is listed twice");
    }
    // Program::more_sources has only names to go by.
    if (LanguageOf(other.name) != other.language) {
      sources[i].Refuse("-x can change the language of the first source only");
    }
    program.more_sources.push_back(other.name);
  }
  return program;
}

}  // namespace

bool HasManifestExtension(const fs::path& path) { return ExtensionOf(path) == ".toml"; }

bool IsMeantAsManifest(const fs::path& path) {
  const TomlField file = TomlField::Read(path, kMaxManifestBytes);
  return file.Find("sources") || file.Find("kernel") || file.Find("program");
}

Program ReadManifest(const fs::path& path, const std::vector<std::string>& flags) {
  const TomlField manifest = TomlField::Read(path, kMaxManifestBytes);
  manifest.CheckFormatVersion(kManifestFormatVersion);
  manifest.AllowOnly({"format_version", "sources", "flags", "link_flags", "kernel", "program"});
  const std::optional<TomlField> kernel = manifest.Find("kernel");
  const std::optional<TomlField> main = manifest.Find("program");
  if (kernel && main) main->Refuse("a manifest has [kernel] or [program], not both");

  Program program = ReadSources(manifest, path.parent_path(), flags);
  program.manifest = path.string();
  const fs::path directory = fs::canonical(fs::absolute(path).parent_path());
  if (kernel) {
    program.kernel = ReadKernelCall(*kernel);
    for (const std::string key : {"entry", "args", "returns"}) {
      program.lines["kernel." + key] = kernel->Find(key).value_or(*kernel).Line();
    }
    for (const TomlField& argument : kernel->ItemsOf("args"))
      program.lines[argument.key()] = argument.Line();
  }
  if (main) program.main = ReadMainCall(*main, directory);
  for (const std::optional<TomlField>& table : {std::optional(manifest), kernel, main}) {
    // Absolute paths, since a shared library's is looked up again wherever the program runs.
    if (const auto field = table ? table->Find("link_flags") : std::nullopt) {
      Append(program.link_flags, ReadLinkFlags(*field, directory));
    }
  }
  return program;
}

}  // namespace passgym
