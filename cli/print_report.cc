#include "cli/print_report.h"

#include <format>
#include <iostream>

#include "base/text.h"

namespace passgym {
namespace {

void Row(std::string_view label, const std::string& text) {
  std::cout << std::format("{:<10} {}\n", label, text);
}

std::string SpeedupText(const Speedup& speedup) {
  if (speedup.low == speedup.high) return "the same";
  return std::format("{:.2f}x as fast; 95% interval {:.2f} to {:.2f}", speedup.value(), speedup.low,
                     speedup.high);
}

std::string OutcomeText(const Report& report) {
  if (report.speedup) return SpeedupText(*report.speedup);
  const bool is_estimate = report.objective->goal == Goal::kSpeed && report.Saving() != 0;
  return GainText(report.baseline, report.cost, *report.objective) +
         (is_estimate ? ", by estimate" : "");
}

bool MaySaveUnwindBytes(const Report& report) {
  return report.passes.find("passgym-attribute<frame-pointer>") != std::string::npos &&
         report.command.find("-fno-asynchronous-unwind-tables") == std::string::npos;
}

std::string CheckText(const Report& report) {
  if (!report.checked) return "no: the result was not run: " + report.check;
  return std::format(
      "yes: {}, {}",
      report.tolerance ? std::format("floats within {}", *report.tolerance) : "bit for bit",
      report.check);
}

}  // namespace

void PrintReport(const Report& report, const JobOptions& job, bool as_json) {
  for (const std::string& note : report.notes) {
    std::cerr << std::format("passgym: note: {}: {}\n", report.program, note);
  }
  for (const Failure& failure : report.failures) {
    std::cerr << std::format("passgym: note: rejected a candidate: {}\n", failure.Summary());
  }
  if (as_json) {
    std::cout << report.ToJson() << '\n';
    return;
  }
  // The command fills a screen, so it goes first and the result stays in sight.
  std::cout << "To reproduce with stock tools:\n" << report.command << "\n\n";
  const Objective& objective = *report.objective;
  Row("program", report.program);
  if (!report.policy.empty()) Row("policy", report.policy);
  if (!report.is_measured) {
    Row("pipeline",
        "in the command above and in --json; not compiled, so it may be worse than clang's");
    return;
  }
  if (!report.actions.empty()) {
    constexpr size_t kLongest = 240;
    const std::string names = Join(report.actions, " ");
    Row("pipeline", names.size() <= kLongest ? names
                                             : Count(report.actions.size(), "step") +
                                                   ", in the command above and in --json");
    Row("searched", std::format("{}{}", Count(report.evaluations, "candidate"),
                                report.interrupted ? ", until interrupted" : ""));
  }
  Row(std::format("clang {}", BaselineLevel(objective.goal)), CostText(report.baseline, objective));
  Row("passgym", std::format("{} ({})", CostText(report.cost, objective), OutcomeText(report)));
  for (const auto& [name, speedup] : report.cases) {
    if (report.cases.size() == 1) break;
    Row("  case",
        std::format("{}: {} to {} ({})", name, CostText(speedup.seconds.baseline, objective),
                    CostText(speedup.seconds.candidate, objective), SpeedupText(speedup)));
  }
  if (MaySaveUnwindBytes(report)) {
    Row("", "unwind tables count; if you discard them, add -- -fno-asynchronous-unwind-tables");
  }
  Row("contract", std::format("kept: the symbols, hardening, jumps and sections of clang {}",
                              report.reference));
  Row("checked", CheckText(report));
  if (job.output) Row("wrote", *job.output);
}

}  // namespace passgym
