#include "driver/project/link_members.h"

#include <format>
#include <set>

#include "base/text.h"
#include "datasets/clang_options.h"
#include "driver/link_flags.h"
#include "service/client/lto.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

fs::path OutputOf(const CompileRecord& link) {
  return SourceKey(fs::path(link.directory) / link.output);
}

std::set<fs::path> FilesNamedBy(const CompileRecord& link) {
  std::set<fs::path> files;
  for (const std::string& word : link.arguments) {
    if (!word.starts_with('-')) files.insert(SourceKey(fs::path(link.directory) / word));
  }
  return files;
}

bool IsAmong(const Member& source, const std::set<fs::path>& files) {
  return std::ranges::any_of(source.variants, [&](const Member::Variant& variant) {
    return files.contains(source.source) || files.contains(SourceKey(variant.output));
  });
}

bool TakesLibrary(const CompileRecord& link) {
  return std::ranges::any_of(link.arguments, [](const std::string& word) {
    return word.starts_with("-l") || word.ends_with(".a") || word.find(".a,") != word.npos;
  });
}

// A source goes into the links that name it or its object. If none does, it may be in any library.
void FindLinksOf(std::span<Member> sources, std::span<const CompileRecord> links) {
  std::set<fs::path> with_library;
  for (const CompileRecord& link : links) {
    if (TakesLibrary(link)) with_library.insert(OutputOf(link));
    const std::set<fs::path> named = FilesNamedBy(link);
    for (Member& source : sources) {
      if (source.kind == Member::Kind::kLinkInput && IsAmong(source, named))
        source.links.insert(OutputOf(link));
    }
  }
  for (Member& source : sources) {
    if (source.kind == Member::Kind::kLinkInput && source.links.empty())
      source.links = with_library;
  }
}

Member::Variant VariantOfLink(const CompileRecord& record) {
  Member::Variant variant{.flags = {std::string(service::kDirectoryFlag) + record.directory},
                          .directory = record.directory,
                          .output = fs::path(record.directory) / record.output};
  const auto compiler = std::ranges::find_if_not(record.arguments, datasets::IsCompilerCache);
  if (fs::path(*compiler).filename().string().find("++") != std::string::npos)
    variant.flags.emplace_back("--driver-mode=g++");
  for (const datasets::Option& option :
       datasets::OptionsIn({compiler + 1, record.arguments.end()})) {
    const std::string& word = option.front();
    if (word == "-") throw base::InputError("it compiles standard input");
    if (word.starts_with("-o") && !word.starts_with("-obj")) continue;
    if (variant.program.empty() && !word.starts_with('-')) variant.program = word;
    base::Append(variant.flags, option);
  }
  if (variant.program.empty()) throw base::InputError("its command names no input file");
  return variant;
}

}  // namespace

std::vector<Member> LinkMembersOf(std::span<const CompileRecord> links, std::span<Member> sources,
                                  const fs::path& root, Words& notes) {
  FindLinksOf(sources, links);
  const bool has_inputs = std::ranges::count(sources, Member::Kind::kLinkInput, &Member::kind) > 0;
  std::vector<Member> members;
  std::set<fs::path> seen;
  for (const CompileRecord& record : links) {
    const fs::path output = OutputOf(record);
    const std::string label = output.lexically_proximate(root);
    const bool has_lto = service::LtoKindOf(record.arguments) != service::LtoKind::kNone;
    if ((!has_lto && !has_inputs) || output == "/dev/null" || !seen.insert(output).second) continue;
    try {
      const std::string level = LevelIn(record.arguments);
      if (!has_lto)
        throw base::InputError("its command has no -flto; add that to the link's flags");
      if (IsForDebugging(level)) throw base::InputError("its command has " + level);
      Member::Variant variant = VariantOfLink(record);
      const auto with_other_level = std::ranges::find_if(sources, [&](const Member& source) {
        return source.has_other_level && source.links.contains(output);
      });
      // As the plugin has it. Thin objects are compiled again for full LTO.
      if ((level.empty() || level == "-Oz") && with_other_level != sources.end())
        variant.flags.emplace_back(plan::ReferenceLevel(
            LevelIn(with_other_level->variants.front().flags), plan::Goal::kSize));
      variant.flags.emplace_back("-flto=full");
      members.push_back({label, output, {variant}, "", Member::Kind::kLink});
    } catch (const base::InputError& error) {
      notes.push_back(std::format("{} is left out: {}", label, error.what()));
    }
  }
  std::ranges::sort(members, {}, &Member::label);
  return members;
}

std::vector<const Member*> InputsOf(const Member& link, std::span<const Member> members) {
  std::vector<const Member*> inputs;
  for (const Member& member : members) {
    if (member.links.contains(link.source)) inputs.push_back(&member);
  }
  return inputs;
}

}  // namespace passgym::driver
