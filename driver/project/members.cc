#include "driver/project/members.h"

#include <format>
#include <map>

#include "base/text.h"
#include "datasets/build_flags.h"
#include "datasets/dataset.h"
#include "driver/clang_jobs.h"
#include "driver/compile_flags.h"
#include "driver/config.h"
#include "service/client/clang.h"
#include "service/client/lto.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;

void Add(Member member, std::vector<Member>& members) {
  const auto same = std::ranges::find(members, member.source, &Member::source);
  if (same == members.end()) {
    members.push_back(std::move(member));
    return;
  }
  // One entry serves all of a source's commands, and a link's input can have no plan.
  if (member.kind == Member::Kind::kLinkInput) same->kind = member.kind;
  same->has_other_level = same->has_other_level || member.has_other_level;
  same->is_thin = same->is_thin || member.is_thin;
  if (std::ranges::count(same->variants, member.variants.front()) == 0)
    same->variants.push_back(member.variants.front());
}

JobList JobsFor(const std::vector<std::string>& flags) {
  return ListJobs(WithFlags({service::Clang::Locate(), "-c", "-xc", "/dev/null"}, flags));
}

// Throws InputError if the launcher would leave it alone, or if it cannot be tuned.
Member::Variant VariantOf(const datasets::CompileCommand& command, const ProjectOptions& options,
                          datasets::BuildFlags& flags) {
  if (!command.problem.empty()) throw base::InputError(command.problem);
  if (!fs::exists(command.SourcePath()))
    throw base::InputError("there is no such file now; have the build keep it");
  const ClangJob job{command.flags};
  if (job.Has("c-header") || job.Has("c++-header") ||
      base::ExtensionOf(command.source).starts_with(".h"))
    throw base::InputError("it is a header");
  if (IsForDebugging(job)) throw base::InputError("its command has " + job.Level());
  service::Program program = flags.ProgramFor(command);
  const auto has = [&](std::string_view prefix) {
    return std::ranges::any_of(program.flags, [&](auto& flag) { return flag.starts_with(prefix); });
  };
  if (job.Level().empty() && (has("-g") || has("--debug")) &&
      std::ranges::any_of(JobsFor(program.flags).jobs, LooksLikeDebugBuild))
    throw base::InputError("its command has -g and no -O");
  if (has("-include") && job.Level() != plan::BaselineLevel(options.objective().goal)) {
    const JobList list = JobsFor(program.flags);
    if (!list.jobs.empty()) base::Append(program.flags, FlagsToReadHeaderText(list.jobs.front()));
  }
  if (!job.Level().empty()) program.flags.push_back(job.Level());  // It is the reference.
  program.flags.emplace_back(program.language == service::Language::kC ? "-xc" : "-xc++");
  return {program.name, program.flags, command.directory, command.OutputPath()};
}

Member MemberOf(Member member, datasets::CompileCommand command, const ProjectOptions& options,
                datasets::BuildFlags& flags) {
  const service::LtoKind lto = service::LtoKindOf(command.flags);
  if (lto != service::LtoKind::kNone && options.bench.empty()) {
    if (!options.TunesLinks()) {
      throw base::InputError(
          "with -flto the linker makes its code, and a link is tuned only for size, with a --build "
          "and without --shared");
    }
    member.kind = Member::Kind::kLinkInput;
    member.has_other_level = ClangJob{command.flags}.Level() != "-Oz";
    member.is_thin = lto == service::LtoKind::kThin;
    command.flags = service::WithoutLtoFlags(std::move(command.flags));
  }
  member.variants = {VariantOf(command, options, flags)};
  return member;
}

}  // namespace

std::vector<Member> MembersOf(const std::vector<datasets::CompileCommand>& commands,
                              const fs::path& root, const ProjectOptions& options,
                              std::vector<std::string>& notes) {
  std::vector<Member> members;
  datasets::BuildFlags flags;
  for (const datasets::CompileCommand& command : commands) {
    const fs::path source = SourceKey(command.SourcePath());
    const std::string label = source.lexically_proximate(root);
    try {
      Add(MemberOf({label, source}, command, options, flags), members);
    } catch (const base::InputError& error) {
      notes.push_back(std::format("{} is left out: {}", label, error.what()));
    }
  }
  for (const std::string& flag : flags.dropped())
    notes.push_back("the files are tuned without " + flag +
                    ", which clang or a pipeline cannot honour");
  std::ranges::sort(members, {}, &Member::label);
  return members;
}

std::vector<Member> MembersOf(const std::vector<std::string>& datasets, size_t most_generated,
                              const std::vector<std::string>& flags,
                              std::vector<std::string>& notes) {
  std::vector<Member> members;
  for (const std::string& dataset : datasets) {
    for (const std::string& name : datasets::ListPrograms(dataset, most_generated)) {
      const service::Program program = datasets::FindProgram(name, flags);
      if (program.IsLinked())
        throw base::InputError(name + ": with -flto it is a whole program; use `passgym tune`");
      const bool is_users = !program.text && !name.starts_with("dataset://");
      if (!program.more_sources.empty())
        notes.push_back(name + " joins several sources, so no entry is written for it");
      if (std::ranges::count(members, name, &Member::label) > 0) continue;
      members.push_back({name,
                         is_users && program.more_sources.empty() ? SourceKey(program.name) : "",
                         {{name, flags}}});
    }
  }
  std::map<fs::path, std::vector<Member*>> by_source;
  for (Member& member : members) by_source[member.source].push_back(&member);
  for (const auto& [source, sharers] : by_source) {
    if (source.empty() || sharers.size() == 1) continue;
    notes.push_back(source.filename().string() +
                    " holds several of the programs, so it gets no entry of its own; only --shared "
                    "can cover it, and without the specialisation that its figures may include");
    for (Member* member : sharers) member->source.clear();
  }
  return members;
}

void CheckFlagsToTry(const std::vector<std::string>& texts, const Member& member) {
  const service::Program program =
      datasets::FindProgram(member.variants[0].program, member.variants[0].flags);
  for (const std::string& text : texts) {
    const JobList list = JobsFor(WithFlags(program.flags, base::ShellWords(text)));
    if (list.jobs.empty()) throw base::InputError("--try-flag: " + base::FirstError(list.banner));
  }
}

}  // namespace passgym::driver
