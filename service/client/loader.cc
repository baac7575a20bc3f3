#include "service/client/loader.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <utility>

#include "base/text.h"
#include "service/client/clang.h"
#include "service/client/lto.h"
#include "service/client/stock_tools.h"
#include "service/proto/calls.h"
#include "service/proto/wire.h"

namespace passgym::service {
namespace {

base::Digest KeyOf(const Program& program) {
  base::Digest key =
      base::Digest::Of(program.name).Then(std::to_string(static_cast<int>(program.language)));
  key = key.Then(program.text ? *program.text : std::filesystem::current_path().native());
  for (const std::string& flag : program.flags) key = key.Then(flag);
  if (!program.manifest.empty() || program.IsLinked())
    key = key.Then(Unit{.program = program}.Serialize());
  for (const char* variable : {"PASSGYM_CLANG", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    key = key.Then(base::EnvironmentVariable(variable));
  }
  return key;
}

void PlanWith(const Clang& clang, const std::vector<std::string>& target_flags, Unit& unit) {
  unit.clang_flags = clang.system_flags();
  base::Append(unit.clang_flags, target_flags);
  const Program& program = unit.program;
  base::Append(unit.clang_flags,
               program.IsLinked() ? WithoutLtoFlags(program.flags) : program.flags);
  const std::string_view level = plan::BaselineLevel(unit.goal);
  Clang::Plan plan = clang.PlanFor(unit.clang_flags, level, unit.program.Label());
  unit.clang_flags.emplace_back(level);
  unit.cc1_args = std::move(plan.cc1_args);
  SetBaseline(clang, std::move(plan.passes), unit);
}

std::string Obstacle(const Program& program, const proto::Loaded& loaded) {
  if (!program.CanRun()) return "no manifest with [kernel] or [program] says how to run it";
  if (!loaded.is_for_this_machine()) return "it is compiled for another kind of machine";
  const std::string& mismatch = loaded.signature_mismatch();
  // Flags can change the types of a generated kernel, but nobody can correct its description.
  if (mismatch.empty() || program.manifest.empty()) return mismatch;
  const auto line = program.lines.find(mismatch.substr(0, mismatch.find(':')));
  throw base::InputError(std::format("{}:{}: {}", program.manifest,
                                     line != program.lines.end() ? line->second : 1, mismatch));
}

proto::Request LoadRequest(const Unit& unit, std::string_view users_ir) {
  proto::Request request;
  proto::Load& load = *request.mutable_load();
  load.set_name(unit.program.Label());
  load.set_goal(static_cast<int>(unit.goal));
  if (unit.program.kernel) ToProto(*unit.program.kernel, load.mutable_kernel());
  load.set_prepare(!users_ir.empty());
  load.set_ir(load.prepare() ? std::string(users_ir) : unit.bitcode);
  ToProto(unit.cc1_args, load.mutable_cc1_args());
  return request;
}

void TakeFacts(const proto::Response& response, Unit& unit) {
  const proto::Loaded& loaded = response.loaded();
  unit.start = FromProto(response.state());
  unit.obstacle = Obstacle(unit.program, loaded);
  unit.has_restrict = loaded.has_restrict();
  unit.has_inline_functions = loaded.has_inline_functions();
  unit.is_merged = loaded.is_merged();
  unit.opt_args = FromProto(loaded.opt_args());
  unit.externals = FromProto(loaded.externals());
  std::ranges::sort(unit.externals);
  base::Append(unit.notes, FromProto(loaded.notes()));
}

void NoteOverriddenLevel(Unit& unit) {
  for (const std::string& flag : unit.program.flags) {
    if (flag.starts_with("-O") && flag != plan::BaselineLevel(unit.goal)) {
      unit.notes.push_back(std::format("{} is overridden: the baseline is clang {}", flag,
                                       plan::BaselineLevel(unit.goal)));
    }
  }
}

}  // namespace

void SetBaseline(const Clang& clang, std::string passes, Unit& unit) {
  unit.baseline_passes = std::move(passes);
  const bool is_default =
      unit.goal == plan::Goal::kSpeed &&
      clang.IsDefaultO3(unit.baseline_passes, unit.cc1_args, unit.program.Label());
  unit.baseline = is_default ? "default<O3>" : unit.baseline_passes;
}

Loader::Loader(std::shared_ptr<Service> service, plan::Goal goal)
    : service_(std::move(service)),
      goal_(goal),
      cache_(std::make_shared<base::PerProcess<Cache>>(
          [bytes = service_->options().cache_quarter_bytes()] {
            return Cache{base::LruCache<Entry>(bytes)};
          })) {}

Loader Loader::Sibling(std::shared_ptr<Service> service) const {
  Loader sibling = *this;
  sibling.service_ = std::move(service);
  return sibling;
}

std::shared_ptr<const Unit> Loader::Recall(const base::Digest& key) {
  std::unique_lock lock(cache().mutex);
  const Entry* found = cache().units.Find(key);
  if (found == nullptr) return nullptr;
  const Entry known = *found;
  lock.unlock();
  return base::StampOf(known.unit->files).digest == known.stamp ? known.unit : nullptr;
}

std::shared_ptr<const Unit> Loader::Load(const Program& program) {
  const base::Digest key = KeyOf(program);
  if (std::shared_ptr<const Unit> known = Recall(key)) return known;

  const auto start = std::chrono::system_clock::now().time_since_epoch();
  auto unit = std::make_shared<Unit>(Unit{.program = program, .goal = goal_});
  try {
    unit->files = program.IsLinked() ? LoadLinked(*unit) : LoadFile(*unit);
  } catch (const CompilerFailure& error) {
    const Failure& failure = error.failure();
    throw base::InputError(program.name +
                           (failure.IsOverLimit()
                                ? ": too much for the limits that are set: "
                                : ": corrupt or invalid, for LLVM failed while reading it: ") +
                           failure.message);
  }
  NoteOverriddenLevel(*unit);

  // A file that changed during the load, or within the clock's grain before it, may have changed
  // again without a new time.
  const base::Stamp stamp = base::StampOf(unit->files);
  if (stamp.latest_change < start - std::chrono::milliseconds(20) &&
      !Clang::ReadsOptionFiles(program.flags)) {
    const std::scoped_lock lock(cache().mutex);
    cache().units.Put(key, {unit, stamp.digest}, unit->HeapBytes());
  }
  return unit;
}

std::shared_ptr<const Unit> Loader::Restore(std::string_view stored) {
  auto unit = std::make_shared<Unit>(Unit::Parse(stored));
  std::vector<std::string> opt_args = unit->opt_args;
  Register(*unit);
  unit->opt_args = std::move(opt_args);
  return unit;
}

std::shared_ptr<const Unit> Loader::Freeze(Session& session) {
  auto unit = std::make_shared<Unit>(*session.unit());
  unit->bitcode = session.Read(View::kBitcode);
  unit->program.kernel.reset();
  unit->program.main.reset();
  const proto::Response response = session.RememberedMessage("loaded", [&] {
    proto::Request request = LoadRequest(*unit, "");
    return service_->Call(request, unit->LlvmOptions());
  });
  TakeFacts(response, *unit);
  return unit;
}

std::vector<std::string> Loader::LoadFile(Unit& unit) {
  const Program& program = unit.program;
  const std::string file =
      program.text ? *program.text : base::ReadFile(program.name, kMaxProgramBytes);
  const std::string_view content = base::WithoutByteOrderMark(file);
  if (base::Trim(content).empty()) throw base::InputError(program.name + ": the file is empty");
  unit.has_byte_order_mark = content.size() < file.size();
  if (!program.more_sources.empty()) return LoadSeveral(unit);
  return program.IsIr() ? LoadIr(content, unit) : LoadSource(content, unit);
}

std::vector<std::string> Loader::LoadSource(std::string_view text, Unit& unit) {
  PlanWith(Clang::Find(), {}, unit);
  std::vector<std::string> files;
  unit.bitcode = RunFrontEnd(unit, unit.program, text, files);
  Register(unit);
  return files;
}

std::vector<std::string> Loader::LoadSeveral(Unit& unit) {
  const Clang clang = Clang::Find();
  const std::optional<std::string> linker = base::FindExecutable(clang.ToolPath("llvm-link"));
  if (!linker)
    throw base::ToolchainError("llvm-link was not found; several sources need LLVM's tools");
  PlanWith(clang, {}, unit);
  const base::TempDir scratch;
  std::vector<std::string> files;
  std::vector<std::string> command = {*linker};
  for (const Program& part : unit.program.Parts()) {
    files.push_back(part.name);
    const std::string ir = part.IsIr() ? base::ReadFile(part.name, kMaxProgramBytes)
                                       : RunFrontEnd(unit, part, "", files);
    const std::string name = std::filesystem::path(part.name).filename();
    command.push_back(
        scratch.Write(std::format("{}/{}", command.size(), name), base::WithoutByteOrderMark(ir)));
  }
  const ServiceOptions& options = service_->options();
  std::optional<base::TimingLock> lock(std::in_place, base::TimingLock::kWork, options.heartbeat);
  const base::RunResult joined =
      base::RunProcess(command, {.timeout = options.timeout, .heartbeat = options.heartbeat});
  lock.reset();
  if (!joined.status.ok()) {
    throw base::InputError(std::format("{}: the sources do not link: {}", unit.program.Label(),
                                       base::Trim(joined.err)));
  }
  LoadIr(joined.out, unit);
  return files;
}

std::vector<std::string> Loader::LoadLinked(Unit& unit) {
  CheckLinkable(unit);
  PlanWith(Clang::Find(), {}, unit);
  std::vector<std::string> files = CaptureLink(unit, service_->options());
  Register(unit);
  return files;
}

std::string Loader::RunFrontEnd(const Unit& unit, const Program& part, std::string_view text,
                                std::vector<std::string>& files) {
  const base::Fd dependencies = base::MemoryFile();
  std::vector<std::string> args = FrontEndArgs(unit, part);
  base::Append(args, {"-MD", "-MT", "unit", "-MF", "/dev/fd/3"});
  const ServiceOptions& options = service_->options();
  std::string bitcode = Clang::Find().Run(
      args, {text, options.timeout, options.heartbeat, {dependencies.get()}}, part.name);
  base::Append(files, Clang::PrerequisitesIn(base::ReadAll(dependencies)));
  return bitcode;
}

std::vector<std::string> Loader::LoadIr(std::string_view ir, Unit& unit) {
  const Clang clang = Clang::Find();
  proto::Request request;
  request.mutable_inspect()->set_name(unit.program.name);
  request.mutable_inspect()->set_ir(std::string(ir));
  const proto::Response response = service_->Call(request);
  PlanWith(clang, FromProto(response.inspected().clang_flags()), unit);
  Register(unit, ir);
  if (unit.program.text) return {};
  return {unit.program.name};
}

void Loader::Register(Unit& unit, std::string_view users_ir) {
  proto::Request request = LoadRequest(unit, users_ir);
  const proto::Response response = service_->Call(request, unit.LlvmOptions());
  if (!users_ir.empty()) unit.bitcode = response.loaded().bitcode();
  TakeFacts(response, unit);
}

}  // namespace passgym::service
