#include "driver/project/tuned_on.h"

#include <set>

#include "base/json_text.h"
#include "base/text.h"
#include "datasets/dataset.h"
#include "driver/config.h"
#include "service/client/clang.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;

constexpr size_t kDigestDigits = 8;
constexpr const char* kLinkLead = "link";

// What lies in a build directory differs from one checkout to the next.
bool IsInBuildDirectory(const fs::path& file, const fs::path& root) {
  return !BuildDirectoryOf(file, root).empty();
}

std::string DigestOfFiles(std::span<const std::string> files, const fs::path& root) {
  base::Digest digest;
  for (const std::string& file : files) {
    std::string text =
        fs::is_regular_file(root / file) ? base::ReadFile(root / file, SIZE_MAX) : "gone";
    std::erase(text, '\r');
    digest = digest.Then(base::WithoutByteOrderMark(text));
  }
  return digest.Hex().substr(0, kDigestDigits);
}

std::string DigestOfSource(const fs::path& source, const fs::path& root) {
  std::vector<std::string> files;
  if (!IsInBuildDirectory(source, root)) files.push_back(source);
  return DigestOfFiles(files, root);
}

std::string TunedOnFiles(const std::string& lead, const std::set<std::string>& files,
                         const fs::path& root) {
  std::vector<std::string> words(files.begin(), files.end());
  words.insert(words.begin(), {lead, DigestOfFiles(words, root)});
  return base::ShellCommand(words);
}

}  // namespace

std::string TunedOn(const Member& member, const fs::path& root) {
  const service::Clang clang = service::Clang::Find();
  std::set<std::string> headers;
  for (const Member::Variant& variant : member.variants) try {
      const service::Program program = datasets::FindProgram(variant.program, variant.flags);
      if (program.IsIr()) continue;
      std::vector<std::string> args = clang.system_flags();
      base::Append(args, program.flags);
      base::Append(args, {"-M", "-MT", "object", "-x",
                          program.language == service::Language::kC ? "c" : "c++", program.name});
      for (const std::string& name :
           service::Clang::PrerequisitesIn(clang.Run(args, {}, member.label))) {
        const fs::path file = SourceKey(name);
        const std::string relative = file.lexically_relative(root);
        if (file != member.source && base::IsInside(file, root) &&
            !IsInBuildDirectory(file, root) && base::IsUtf8(relative))
          headers.insert(relative);
      }
    } catch (const base::InputError&) {
      continue;  // The search will say why it does not compile.
    }
  return TunedOnFiles(DigestOfSource(member.source, root), headers, root);
}

std::string LinkTunedOn(std::span<const Member* const> inputs, const fs::path& root) {
  std::set<std::string> files;
  for (const Member* input : inputs) {
    const std::vector<std::string> words = base::ShellWords(input->tuned_on);
    files.insert(words.begin() + 2, words.end());
    if (!IsInBuildDirectory(input->source, root) && base::IsUtf8(input->label))
      files.insert(input->source.lexically_relative(root));
  }
  return TunedOnFiles(kLinkLead, files, root);
}

std::string CrateTunedOn(const fs::path& root) {
  std::set<std::string> files;
  for (const fs::path& file : base::FilesBelow(root)) {
    const fs::path relative = file.lexically_relative(root);
    if ((file.extension() == ".rs" || file.stem() == "Cargo") && *relative.begin() != "target" &&
        base::IsUtf8(relative.string()))
      files.insert(relative);
  }
  return TunedOnFiles(kLinkLead, files, root);
}

fs::path BuildDirectoryOf(const fs::path& file, const fs::path& root) {
  for (fs::path directory = file.parent_path(); directory != root && directory.has_relative_path();
       directory = directory.parent_path()) {
    if (fs::exists(directory / "CMakeCache.txt") || fs::exists(directory / "meson-info"))
      return directory;
  }
  return {};
}

CodeChange ChangeSince(const std::string& tuned_on, const fs::path& source, const fs::path& root) {
  const std::vector<std::string> words = base::ShellWords(tuned_on);
  if (words.size() < 2 || (words[0] != kLinkLead && words[0] != DigestOfSource(source, root)))
    return CodeChange::kEdited;
  const std::span files = std::span(words).subspan(2);
  bool lacks_header = false;
  for (const fs::path file : files) {
    if (fs::exists(root / file)) continue;
    // A link lists its sources too.
    if (words[0] == kLinkLead && !file.extension().string().starts_with(".h"))
      return CodeChange::kEdited;
    lacks_header = true;
  }
  if (lacks_header) return CodeChange::kHeaderMissing;
  return words[1] == DigestOfFiles(files, root) ? CodeChange::kNone : CodeChange::kEdited;
}

}  // namespace passgym::driver
