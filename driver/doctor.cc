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

namespace passgym {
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
  return std::format("{} (LLVM {})", ServicePath(), Service().LlvmVersion());
}

std::string CheckClang() {
  const Clang clang = Clang::Find();
  return std::format("{} (version {})", clang.path(), clang.version());
}

std::string CheckOpt() {
  const std::optional<std::string> opt = FindExecutable(Clang::Find().ToolPath("opt"));
  if (!opt) throw ToolchainError("opt was not found; install LLVM's tools to replay results");
  const RunResult result = RunProcess(
      {*opt, "-load-pass-plugin=" + PluginPath(), "-passes=passgym-prepare", "-disable-output"});
  if (!result.status.ok()) throw ToolchainError(*opt + " cannot load our plugin: " + result.err);
  return std::format("{} loads {}", *opt, PluginPath());
}

std::string CheckBaseline(Language language, const char* source) {
  const auto service = std::make_shared<Service>();
  std::shared_ptr<const Unit> unit;
  try {
    unit = Loader(service).Load({.name = "a sample", .language = language, .text = source});
  } catch (const InputError& error) {
    throw ToolchainError(std::format("are the system's headers installed? {}", error.what()));
  }
  const int64_t ours = BaselineSession(service, unit).Measure().size;
  const int64_t clangs =
      service->ObjectSize(CompilePlainly(*unit, Format::kObject, service->options()));
  if (ours != clangs) {
    throw ToolchainError(std::format(
        "a sample takes {} bytes here but {} from clang -Oz; use a clang of the service's LLVM",
        ours, clangs));
  }
  return "the system's headers compile, and the baseline equals clang -Oz";
}

std::string CheckRunning() {
  const auto service = std::make_shared<Service>();
  const Program sample{
      .name = "a sample", .text = "int main(void) { return 0; }", .main = MainCall()};
  for (const Program& program : {sample, FindProgram("dataset://kernels-v0/matmul/0")}) {
    const std::string obstacle = TestBed(service, Loader(service).Load(program), {}).Obstacle();
    if (!obstacle.empty()) throw ToolchainError(obstacle);
  }
  return "a program links and runs, and so does a kernel";
}

std::string CheckPolicies() {
  return std::format("{} and {} load", DefaultPolicy("size")->name, DefaultPolicy("runtime")->name);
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
    {"C", [] { return CheckBaseline(Language::kC, kCSample); }},
    {"C++", [] { return CheckBaseline(Language::kCxx, kCxxSample); }},
    {"running", CheckRunning},
});

}  // namespace

std::vector<Finding> Diagnose() {
  std::vector<Finding> findings;
  for (const Checkup& check : kCheckups) {
    try {
      findings.push_back({check.subject, true, check.run()});
    } catch (const std::exception& error) {
      findings.push_back({check.subject, false, std::string(Trim(error.what()))});
      if (check.is_vital) break;
    }
  }
  return findings;
}

}  // namespace passgym
