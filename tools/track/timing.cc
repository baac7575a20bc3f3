#include "tools/track/timing.h"

#include <algorithm>
#include <format>

#include "base/cores.h"
#include "base/text.h"
#include "env/test_bed.h"
#include "service/api/tolerance.h"
#include "service/client/loader.h"
#include "tools/track/names.h"

namespace passgym::track {
namespace {

constexpr double kPrecision = 0.02;
constexpr base::Seconds kPatience{2};

std::string HowItIsTimed(const service::Program& program) {
  service::Program call{.kernel = program.kernel, .main = program.main};
  return std::format("{}, {:.12}", base::CpuName(),
                     service::Unit{.program = std::move(call)}.SourceDigest());
}

// Throws CompilerFailure.
std::string OneObject(std::span<Product> parts) {
  if (parts.size() == 1) return parts.front().object;
  const base::TempDir scratch;
  std::vector<std::string> command = {service::Clang::Find().ToolPath("ld.lld"), "-r", "-o", "-"};
  for (const Product& part : parts)
    command.push_back(scratch.Write(std::format("{}.o", command.size()), part.object));
  const base::RunResult result = base::RunProcess(command);
  if (!result.status.ok())
    throw service::CompilerFailure(
        {service::Failure::Kind::kFatalError, base::FirstError(result.err)});
  return result.out;
}

Entry& EntryPoint(const service::Program& program, std::span<Product> parts) {
  const std::string name = program.kernel ? program.kernel->entry : "main";
  for (Product& part : parts) {
    for (auto& [entry, listing] : part.batch.functions) {
      if (MatchesFunction({name}, entry.function)) return entry;
    }
  }
  return parts.front().batch.functions.emplace_back(Entry{.function = name}, Listing()).first;
}

}  // namespace

void TimeProgram(const service::Program& program, const std::vector<std::span<Product>>& builds,
                 const std::shared_ptr<service::Service>& service) {
  std::optional<env::TestBed> bed;
  for (const std::span<Product> parts : builds) {
    if (!parts.front().batch.build.IsForThisMachine() ||
        std::ranges::any_of(
            parts, [](const Product& part) { return !part.object.starts_with("\177ELF"); }))
      continue;
    Entry& entry = EntryPoint(program, parts);
    try {
      const std::string object = OneObject(parts);
      entry.timed_object = base::Digest::Of(object).Hex();
      if (service == nullptr) continue;
      // Compilers differ in where they fuse a multiplication with an addition.
      if (!bed)
        bed.emplace(service, service::Loader(service, plan::Goal::kSpeed).Load(program),
                    service::kDefaultTolerance);
      entry.figures.at(FindMetric("seconds").index()) =
          bed->Measure(object, kPrecision, kPatience).Overall().seconds.candidate;
      entry.timed_how = HowItIsTimed(program);
    } catch (const service::CompilerFailure& error) {
      entry.reason = "when run: " + error.failure().message;
    } catch (const base::InputError& error) {
      entry.reason = "not timed: " + base::FirstError(error.what());
    }
  }
}

}  // namespace passgym::track
