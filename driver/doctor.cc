#include "driver/doctor.h"

#include <array>
#include <format>

#include "base/text.h"
#include "datasets/dataset.h"
#include "env/objective.h"
#include "search/policies.h"
#include "service/client/clang.h"
#include "service/client/installation.h"
#include "service/client/loader.h"

namespace passgym::driver {
namespace {

constexpr const char* kCSample = R"(#include <stdio.h>
int sum(const int* values, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += values[i];
  return printf("%d\n", total);
})";

constexpr const char* kCxxSample = R"(#include <vector>
void grow(std::vector<int>& values) { values.push_back(1); })";

std::string CheckService() {
  return std::format("{} (LLVM {})", service::ServicePath(), service::Service().LlvmVersion());
}

std::string CheckClang() {
  const service::Clang clang = service::Clang::Find();
  return std::format("{} (version {})", clang.path(), clang.version());
}

std::string CheckOpt() {
  const std::optional<std::string> opt =
      base::FindExecutable(service::Clang::Find().ToolPath("opt"));
  if (!opt) throw base::ToolchainError("opt was not found; install LLVM's tools to replay results");
  const base::RunResult result =
      base::RunProcess({*opt, "-load-pass-plugin=" + service::PluginPath(),
                        "-passes=passgym-prepare", "-disable-output"});
  if (!result.status.ok())
    throw base::ToolchainError(*opt + " cannot load our plugin: " + result.err);
  return std::format("{} loads {}", *opt, service::PluginPath());
}

std::string CheckBaseline(service::Language language, const char* source) {
  const auto service = std::make_shared<service::Service>();
  std::shared_ptr<const service::Unit> unit;
  try {
    unit =
        service::Loader(service).Load({.name = "a sample", .language = language, .text = source});
  } catch (const base::InputError& error) {
    throw base::ToolchainError(std::format("are the system's headers installed? {}", error.what()));
  }
  const int64_t ours = env::BaselineSession(service, unit).Measure().size;
  const int64_t clangs = service->ObjectSize(
      service::CompilePlainly(*unit, service::Format::kObject, service->options()));
  if (ours != clangs) {
    throw base::ToolchainError(std::format(
        "a sample takes {} bytes here but {} from clang -Oz; use a clang of the service's LLVM",
        ours, clangs));
  }
  return "the system's headers compile, and the baseline equals clang -Oz";
}

std::string CheckRunning() {
  const auto service = std::make_shared<service::Service>();
  const service::Program sample{
      .name = "a sample", .text = "int main(void) { return 0; }", .main = service::MainCall()};
  for (const service::Program& program :
       {sample, datasets::FindProgram("dataset://kernels-v0/matmul/0")}) {
    const std::string obstacle =
        env::TestBed(service, service::Loader(service).Load(program), {}).Obstacle();
    if (!obstacle.empty()) throw base::ToolchainError(obstacle);
  }
  return "a program links and runs, and so does a kernel";
}

std::string CheckPolicies() {
  return std::format("{} and {} load", search::DefaultPolicy("size")->name,
                     search::DefaultPolicy("runtime")->name);
}

struct Checkup {
  const char* subject;
  std::string (*run)();
  bool is_vital = false;  // The later ones would fail for the same reason.
};

constexpr auto kCheckups = std::to_array<Checkup>({
    {"policies", CheckPolicies},
    {"service", CheckService, true},
    {"clang", CheckClang, true},
    {"opt", CheckOpt},
    {"C", [] { return CheckBaseline(service::Language::kC, kCSample); }},
    {"C++", [] { return CheckBaseline(service::Language::kCxx, kCxxSample); }},
    {"running", CheckRunning},
});

}  // namespace

std::vector<Finding> Diagnose() {
  std::vector<Finding> findings;
  for (const Checkup& check : kCheckups) {
    try {
      findings.push_back({check.subject, true, check.run()});
    } catch (const std::exception& error) {
      findings.push_back({check.subject, false, std::string(base::Trim(error.what()))});
      if (check.is_vital) break;
    }
  }
  return findings;
}

}  // namespace passgym::driver
