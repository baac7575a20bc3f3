#include "cli/print_report.h"

#include <format>
#include <iostream>

#include "base/text.h"
#include "search/plan_file.h"

namespace passgym::cli {
namespace {

void Row(std::string_view label, const std::string& text) {
  std::cout << std::format("{:<10} {}\n", label, text);
}

// A long list is cut short, since --json has all of it.
void RowOfWords(std::string_view label, const std::string& lead, std::vector<std::string> words) {
  constexpr size_t kWidth = 76;
  const size_t count = words.size();
  while (lead.size() + base::Join(words, " ").size() > kWidth && !words.empty()) words.pop_back();
  if (words.size() < count) words.push_back(std::format("({} more)", count - words.size()));
  Row(label, lead + base::Join(words, " "));
}

void PrintPlan(const plan::Plan& plan) {
  constexpr size_t kMostSites = 8;
  RowOfWords("pipeline", plan.opening.empty() ? "no opening" : "", plan.opening);
  for (size_t shown = 0; const auto& [site, choices] : plan.choices) {
    if (shown++ == kMostSites)
      return Row("", std::format("and {}, in --json",
                                 base::Count(plan.choices.size() - kMostSites, "more site")));
    std::vector<std::string> words(choices.size());
    std::ranges::transform(choices, words.begin(), &plan::Choice::Text);
    RowOfWords("", (site == plan::Site() ? "module" : site.Name()) + ": ", words);
  }
}

std::string SpeedupText(const service::Speedup& speedup) {
  if (speedup.low == speedup.high) return "the same";
  return std::format("{:.2f}x as fast; 95% interval {:.2f} to {:.2f}", speedup.value(), speedup.low,
                     speedup.high);
}

std::string OutcomeText(const search::Report& report) {
  if (report.speedup) return SpeedupText(*report.speedup);
  const bool is_estimate = report.objective->goal == plan::Goal::kSpeed && report.Saving() != 0;
  return env::GainText(report.baseline, report.cost, *report.objective) +
         (is_estimate ? ", by estimate" : "");
}

bool MaySaveUnwindBytes(const search::Report& report) {
  return report.passes.find("passgym-attribute<frame-pointer>") != std::string::npos &&
         report.command.find("-fno-asynchronous-unwind-tables") == std::string::npos;
}

void PrintKinds(const service::BytesByKind& before, const service::BytesByKind& after) {
  const auto row = [](std::string_view kind, int64_t from, int64_t to) {
    if (from != 0 || to != 0) Row(kind, std::format("{} to {}", from, to));
  };
  row("  code", before.code, after.code);
  row("  constant", before.constants, after.constants);
  row("  data", before.data, after.data);
  row("  unwind", before.unwind, after.unwind);
  row("RAM", before.Ram(), after.Ram());
  row("gzipped", before.gzipped.value_or(0), after.gzipped.value_or(0));
}

std::string CheckText(const search::Report& report) {
  if (!report.checked) return "no: the result was not run: " + report.check;
  return std::format(
      "yes: {}, {}",
      report.tolerance ? std::format("floats within {}", *report.tolerance) : "bit for bit",
      report.check);
}

}  // namespace

void PrintReport(const search::Report& report, const search::JobOptions& job, bool as_json) {
  for (const std::string& note : report.notes) {
    std::cerr << std::format("passgym: note: {}: {}\n", report.program, note);
  }
  for (const service::Failure& failure : report.failures) {
    std::cerr << std::format("passgym: note: rejected a candidate: {}\n", failure.Summary());
  }
  std::cerr << report.remarks;
  if (as_json) {
    std::cout << report.ToJson() << '\n';
    return;
  }
  std::cout << "To reproduce with stock tools:\n" << report.command << "\n\n";
  for (const report::TextTable& table : search::TablesOf(report.functions, search::kRowsOnTerminal))
    std::cout << table.ToText() << '\n';
  const env::Objective& objective = *report.objective;
  Row("program", report.program);
  if (!report.policy.empty()) Row("policy", report.policy);
  PrintPlan(report.plan);
  if (!report.is_measured) return Row("", "not compiled, so it may be worse than clang's");
  if (!report.actions.empty()) {
    Row("searched", std::format("{}{}", base::Count(report.evaluations, "candidate"),
                                report.interrupted ? ", until interrupted" : ""));
  }
  Row(report.is_linked ? "stock LTO" : std::format("clang {}", plan::BaselineLevel(objective.goal)),
      env::CostText(report.baseline, objective));
  Row("passgym",
      std::format("{} ({})", env::CostText(report.cost, objective), OutcomeText(report)));
  if (report.is_linked && report.baseline_bytes && report.bytes)
    PrintKinds(*report.baseline_bytes, *report.bytes);
  for (const auto& [name, speedup] : report.cases) {
    if (report.cases.size() == 1) break;
    Row("  case",
        std::format("{}: {} to {} ({})", name, env::CostText(speedup.seconds.baseline, objective),
                    env::CostText(speedup.seconds.candidate, objective), SpeedupText(speedup)));
  }
  if (MaySaveUnwindBytes(report)) {
    Row("", "unwind tables count; if you discard them, add -- -fno-asynchronous-unwind-tables");
  }
  Row("contract", std::format("kept: the symbols, hardening, jumps and sections of clang {}",
                              report.reference));
  Row("checked", CheckText(report));
  if (job.output)
    Row("wrote", std::format("{} and {}", job.output->string(),
                             search::PlanFileBeside(*job.output).string()));
}

}  // namespace passgym::cli
