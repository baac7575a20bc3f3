#include "benchmarks/measuring.h"

#include <format>

#include "base/errors.h"
#include "base/text.h"
#include "datasets/dataset.h"

namespace passgym {

std::vector<std::string> ProgramsOrKernels(const std::vector<std::string>& names) {
  std::vector<std::string> programs;
  for (const std::string& name : names)
    Append(programs, ListPrograms(name, KernelFamilies().size()));
  if (!names.empty()) return programs;
  for (const KernelFamily& family : KernelFamilies()) {
    programs.push_back(std::format("dataset://kernels-v0/{}/0", family.name));
  }
  return programs;
}

double SecondsSince(Clock::time_point start) { return Seconds(Clock::now() - start).count(); }

std::string Output(const std::vector<std::string>& argv, std::string_view input) {
  RunResult result = RunProcess(argv, {.input = input, .timeout = std::chrono::hours(1)});
  if (result.status.ok()) return std::move(result.out);
  throw Error(result.Complaint(argv[0]));
}

}  // namespace passgym
