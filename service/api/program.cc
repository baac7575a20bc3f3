#include "service/api/program.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"

namespace passgym::service {
namespace {

struct Spelling {
  std::string_view name;
  Language language;
};

constexpr std::array<Spelling, 7> kExtensions = {{{".c", Language::kC},
                                                  {".cpp", Language::kCxx},
                                                  {".cc", Language::kCxx},
                                                  {".cxx", Language::kCxx},
                                                  {".c++", Language::kCxx},
                                                  {".ll", Language::kTextIr},
                                                  {".bc", Language::kBitcode}}};
constexpr std::array<Spelling, 4> kClangLanguages = {{{"c", Language::kC},
                                                      {"c++", Language::kCxx},
                                                      {"c++-module", Language::kCxx},
                                                      {"ir", Language::kTextIr}}};

// Flags that ask for files beside the object. Passed on, they would litter or overwrite a build's.
constexpr auto kSideFileOptions =
    std::to_array<std::string_view>({"-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics"});
constexpr auto kSideFilePrefixes = std::to_array<std::string_view>(
    {"-MD", "-MMD", "-MP", "-MF", "-MT", "-MQ", "-MJ", "-Wp,-MD", "-Wp,-MMD", "-save-temps",
     "--save-temps", "-save-stats", "-ftime-trace", "-fstack-usage", "-fsave-optimization-record",
     "-foptimization-record", "-fmodule-output"});

constexpr auto kNoObject =
    std::to_array<std::string_view>({"-E", "-S", "-M", "-MM", "-fsyntax-only", "-emit-llvm"});

}  // namespace

std::optional<Language> LanguageOf(const std::filesystem::path& path) {
  if (path.extension() == ".C") return Language::kCxx;  // As clang has it.
  const std::string extension = base::ExtensionOf(path);
  const auto* found = std::ranges::find(kExtensions, extension, &Spelling::name);
  return found == kExtensions.end() ? std::nullopt : std::optional(found->language);
}

LtoKind LtoKindOf(const std::vector<std::string>& flags) {
  LtoKind kind = LtoKind::kNone;
  for (const std::string& flag : flags) {
    if (flag == "-fno-lto") kind = LtoKind::kNone;
    if (flag == "-flto" || flag.starts_with("-flto="))
      kind = flag == "-flto=thin" ? LtoKind::kThin : LtoKind::kFull;
  }
  return kind;
}

std::vector<Program> Program::Parts() const {
  std::vector<Program> parts;
  if (language != Language::kLinkerInput)
    parts.push_back({.name = name, .language = language, .text = text, .flags = flags});
  for (const std::string& source : more_sources) parts.push_back(FromFile(source, flags));
  return parts;
}

std::vector<std::string> Program::Files() const {
  std::vector<std::string> files = base::Names(Parts());
  base::Append(files, link_flags);
  files.push_back(manifest);
  return files;
}

Program Program::FromFile(const std::filesystem::path& path,
                          const std::vector<std::string>& flags) {
  // A leading dash would make the name an option to clang.
  Program program{.name = (path.string().starts_with('-') ? "./" : "") + path.string()};
  std::optional<Language> language = LanguageOf(path);
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    const bool has_next = i + 1 < flags.size();
    const auto is_prefix = [&](std::string_view prefix) { return flag.starts_with(prefix); };
    if (has_next && std::ranges::count(kSideFileOptions, flag) > 0) {
      ++i;
    } else if (flag == "-c" || std::ranges::any_of(kSideFilePrefixes, is_prefix)) {
      continue;
    } else if (has_next && (flag == "-Xclang" || flag == "-mllvm")) {
      base::Append(program.flags, {flag, flags[++i]});
    } else if (flag.starts_with("-x")) {
      const std::string name = flag == "-x" && has_next ? flags[++i] : flag.substr(2);
      language = base::FindByName(kClangLanguages, name, "language").language;
    } else if (flag == "-o") {
      throw base::InputError(program.name +
                             ": -o is not a flag to pass on to clang; give it to passgym");
    } else if (std::ranges::count(kNoObject, flag) > 0) {
      throw base::InputError(program.name + ": with " + flag +
                             " clang does not compile to an object file");
    } else {
      program.flags.push_back(flag);
    }
  }
  if (std::error_code ignored; !language && std::filesystem::is_directory(program.name, ignored))
    throw base::InputError(program.name +
                           ": a folder is a dataset, or one for `passgym project tune`");
  if (!language && program.IsLinked()) language = Language::kLinkerInput;
  if (!language) {
    throw base::InputError(program.name + ": not a source file that ends in " +
                           base::Join(base::Names(kExtensions), ", ") +
                           "; nor a .toml manifest or a dataset URI");
  }
  program.language = *language;
  return program;
}

}  // namespace passgym::service
