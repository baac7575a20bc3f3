#include "benchmarks/measuring.h"

#include <format>

#include "base/errors.h"
#include "base/text.h"
#include "datasets/dataset.h"

namespace passgym::benchmarks {

std::vector<std::string> ProgramsOrKernels(const std::vector<std::string>& names) {
  std::vector<std::string> programs;
  for (const std::string& name : names)
    base::Append(programs, datasets::ListPrograms(name, datasets::KernelFamilies().size()));
  if (!names.empty()) return programs;
  for (const datasets::KernelFamily& family : datasets::KernelFamilies()) {
    programs.push_back(std::format("dataset://kernels-v0/{}/0", family.name));
  }
  return programs;
}

double SecondsSince(base::Clock::time_point start) {
  return base::Seconds(base::Clock::now() - start).count();
}

std::string Output(const std::vector<std::string>& argv, std::string_view input) {
  base::RunResult result =
      base::RunProcess(argv, {.input = input, .timeout = std::chrono::hours(1)});
  if (result.status.ok()) return std::move(result.out);
  throw base::Error(result.Complaint(argv[0]));
}

}  // namespace passgym::benchmarks
