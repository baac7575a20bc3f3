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

namespace passgym::datasets {
namespace {

namespace fs = std::filesystem;

service::Program ReadSource(const base::TomlField& source, const std::vector<std::string>& flags) {
  const fs::path path = source.Path();
  std::error_code error;
  if (!fs::is_regular_file(path, error)) {
    source.Refuse(path.string() + ": " +
                  (error ? "cannot read: " + error.message() : "not a regular file"));
  }
  const auto read = [&] { return service::Program::FromFile(path, flags); };
  // With a known extension, only the flags can be wrong.
  return service::LanguageOf(path) ? read() : source.Blame(read);
}

service::Program ReadSources(const base::TomlField& manifest, const fs::path& directory,
                             const std::vector<std::string>& more_flags) {
  const base::TomlField list = manifest.Require("sources");
  const std::vector<base::TomlField> sources = list.Items();
  if (sources.empty()) list.Refuse("needs at least one file");

  std::vector<std::string> flags;
  if (const auto field = manifest.Find("flags")) {
    flags = ReadCompileFlags(*field, directory);
    const fs::path first = sources.front().Path();
    if (service::LanguageOf(first)) field->Blame([&] { service::Program::FromFile(first, flags); });
  }
  base::Append(flags, more_flags);

  service::Program program = ReadSource(sources.front(), flags);
  std::set<fs::path> seen = {fs::canonical(program.name)};
  for (size_t i = 1; i < sources.size(); ++i) {
    const service::Program other = ReadSource(sources[i], flags);
    if (!seen.insert(fs::canonical(other.name)).second) {
      sources[i].Refuse(other.name + " is listed twice");
    }
    // Program::more_sources has only names to go by.
    if (service::LanguageOf(other.name) != other.language) {
      sources[i].Refuse("-x can change the language of the first source only");
    }
    program.more_sources.push_back(other.name);
  }
  return program;
}

}  // namespace

bool HasManifestExtension(const fs::path& path) { return base::ExtensionOf(path) == ".toml"; }

bool IsMeantAsManifest(const fs::path& path) {
  const base::TomlField file = base::TomlField::Read(path, kMaxManifestBytes);
  return file.Find("sources") || file.Find("kernel") || file.Find("program");
}

service::Program ReadManifest(const fs::path& path, const std::vector<std::string>& flags) {
  const base::TomlField manifest = base::TomlField::Read(path, kMaxManifestBytes);
  manifest.CheckFormatVersion(kManifestFormatVersion);
  manifest.AllowOnly({"format_version", "sources", "flags", "link_flags", "kernel", "program"});
  const std::optional<base::TomlField> kernel = manifest.Find("kernel");
  const std::optional<base::TomlField> main = manifest.Find("program");
  if (kernel && main) main->Refuse("a manifest has [kernel] or [program], not both");

  service::Program program = ReadSources(manifest, path.parent_path(), flags);
  program.manifest = path.string();
  const fs::path directory = fs::canonical(fs::absolute(path).parent_path());
  if (kernel) {
    program.kernel = ReadKernelCall(*kernel);
    for (const std::string key : {"entry", "args", "returns"}) {
      program.lines["kernel." + key] = kernel->Find(key).value_or(*kernel).Line();
    }
    for (const base::TomlField& argument : kernel->ItemsOf("args"))
      program.lines[argument.key()] = argument.Line();
  }
  if (main) program.main = ReadMainCall(*main, directory);
  for (const std::optional<base::TomlField>& table : {std::optional(manifest), kernel, main}) {
    // Absolute paths, since a shared library's is looked up again wherever the program runs.
    if (const auto field = table ? table->Find("link_flags") : std::nullopt) {
      base::Append(program.link_flags, ReadLinkFlags(*field, directory));
    }
  }
  return program;
}

}  // namespace passgym::datasets
