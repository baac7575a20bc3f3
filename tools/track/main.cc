// `passgym track`, which starts this program with its own arguments.

#include <format>
#include <iostream>
#include <memory>

#include "base/cores.h"
#include "base/files.h"
#include "base/json_text.h"
#include "base/progress_bar.h"
#include "base/text.h"
#include "cli/entry.h"
#include "cli/interrupt.h"
#include "datasets/long_task.h"
#include "tools/track/check.h"
#include "tools/track/record.h"
#include "tools/track/survey.h"

namespace passgym::track {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kTrackJsonVersion = 1;
constexpr size_t kTopInFiles = 200;

struct TrackArguments {
  std::filesystem::path store = "passgym-track.db";
  bool json = false;
  RecordOptions record;
  std::string before;
  std::string after;
  std::filesystem::path requirements;
  ReportOptions report;
  std::optional<size_t> top;
  std::optional<std::filesystem::path> output;
  bool assembly = false;
  bool is_strict = false;
};

// Printed once the store is let go of, since a pager would keep writers waiting.
struct Answer {
  std::string text;
  std::vector<std::string> notes;
  bool passes = true;
};

std::string JsonDocument(const Json& content) {
  Json json = {{"format_version", kTrackJsonVersion}};
  json.update(content);
  return base::JsonText(json, 2) + '\n';
}

template <typename Values>
CLI::Option* AddRepeatable(CLI::App& command, const std::string& name, Values& values,
                           const std::string& type, const std::string& help) {
  return command.add_option(name, values, help + " (repeatable)")
      ->type_name(type)
      ->allow_extra_args(false);
}

void AddThresholds(CLI::App& command, DiffOptions& options) {
  command.add_option("--threshold", options.percent, "The change that a figure may make")
      ->type_name("PERCENT")
      ->capture_default_str();
  command.add_option("--time-threshold", options.time_percent, "The same for a measured time")
      ->type_name("PERCENT")
      ->capture_default_str();
}

void RunRecord(TrackArguments& arguments) {
  RecordOptions& options = arguments.record;
  options.store = arguments.store;
  options.limits.heartbeat = [] {
    if (cli::WasInterrupted()) throw base::Error("interrupted. Nothing was recorded");
  };
  cli::CatchInterrupt();
  const Recorded recorded = [&] {
    base::ProgressBar bar;
    options.on_progress = [&bar](double done) { bar.Show(done); };
    return Record(options);
  }();
  for (const std::string& note : recorded.notes) cli::Note(note);
  if (arguments.json) {
    std::cout << JsonDocument({{"label", recorded.label},
                               {"builds", recorded.builds.ToJson()},
                               {"notes", recorded.notes}});
  } else {
    std::cout << std::format("{}recorded {} in {}\n", recorded.builds.ToText(), recorded.label,
                             options.store.string());
  }
  if (!recorded.kept.empty()) {
    throw base::Error("these fail now, and keep their earlier records: " +
                      base::Join({recorded.kept.begin(), recorded.kept.end()}, ", "));
  }
  if (!recorded.has_figures) throw base::Error("no function was compiled");
}

void AddRecord(CLI::App& command, RecordOptions& options) {
  MatrixOptions& matrix = options.matrix;
  command.footer(
      "Words after -- go to every compiler, as in: -- -Iinclude -O3. The level is -O2 otherwise.");
  command.add_option("FILES", options.inputs,
                     "C, C++ or IR files, manifests, directories or datasets");
  command
      .add_option_function<std::string>(
          "--label", [&](const std::string& label) { options.label = label; },
          "What to call this record")
      ->default_str("the git revision");
  AddRepeatable(command, "--cc", matrix.compilers, "COMMAND|FILE",
                "A compiler, or a passgym.toml; by default passgym's clang");
  AddRepeatable(command, "--flags", matrix.variants, "FLAGS",
                "A set of flags to try each compiler with");
  AddRepeatable(command, "--target", matrix.targets, "NAME", "x86_64, aarch64, wasm32 or a triple");
  AddRepeatable(command, "--cpu", matrix.cpus, "NAME",
                "A model for llvm-mca, for the targets that have it");
  CLI::Option* wrap = AddRepeatable(command, "--wrap", options.headers, "HEADER",
                                    "Record a header's functions through wrappers");
  AddRepeatable(command, "--match", options.wrap.patterns, "PATTERN",
                "The functions to wrap, such as 'simde_mm_*'")
      ->needs(wrap);
  AddRepeatable(command, "--constant", options.wrap.constants, "N",
                "A value to try first for arguments that must be constant")
      ->needs(wrap);
  command.add_flag("!--no-time", options.times, "Do not run the programs that have a manifest");
  options.jobs = base::UsableCores();
  command.add_option("--jobs", options.jobs, "Compiles side by side")->capture_default_str();
  command
      .add_option_function<double>(
          "--timeout", [&](double seconds) { options.limits.timeout = base::Seconds(seconds); },
          "Seconds for one compile")
      ->default_str(std::format("{}", options.limits.timeout.count()));
}

Answer RunDiff(TrackArguments& arguments, Store& store) {
  if (arguments.before.empty() || arguments.after.empty())
    throw base::InputError("a label is empty");
  const Diff diff = CompareLabels(store, store.FindLabel(arguments.before),
                                  store.FindLabel(arguments.after), arguments.report.diff);
  if (diff.pairs.empty() || !diff.idle_metrics.empty()) {
    const std::string lack =
        diff.pairs.empty()
            ? "the two labels have no builds to compare"
            : std::format("no function has {} that can be compared", diff.idle_metrics.front());
    throw base::InputError(std::string(base::Trim(lack + '\n' + base::Join(diff.notes, "\n"))));
  }
  return {arguments.json ? JsonDocument(diff.ToJson()) : diff.ToText(), diff.notes,
          diff.Regressions() == 0 && !(arguments.is_strict && diff.LeavesAnythingOut())};
}

Answer RunCheck(TrackArguments& arguments, Store& store) {
  const Label label = store.FindLabel(arguments.report.label);
  const auto [checked, violations] =
      CheckRequirements(ReadRequirements(arguments.requirements), store, label);
  const bool passes = violations.rows.empty();
  const std::string text =
      arguments.json
          ? JsonDocument(
                {{"label", label.name}, {"checked", checked}, {"violations", violations.ToJson()}})
          : std::format("{}{}: {} in {}\n", passes ? "" : violations.ToText(), label.name,
                        base::Count(violations.rows.size(), "violation"),
                        base::Count(checked, "check"));
  return {.text = text, .passes = passes};
}

Answer RunReport(TrackArguments& arguments, Store& store) {
  const std::string form = arguments.output ? base::ExtensionOf(*arguments.output) : "";
  if (arguments.output && form != ".html" && form != ".json" && form != ".txt")
    throw base::InputError(arguments.output->string() +
                           ": the report's name must end in .html, .json or .txt");
  if (arguments.output && base::IsDatabase(*arguments.output))
    throw base::InputError(arguments.output->string() + ": it is a database");
  const bool is_text = form == ".txt" || (form.empty() && !arguments.json);
  arguments.report.top = arguments.top.value_or(is_text ? arguments.report.top : kTopInFiles);
  const Report report = MakeReport(store, arguments.report);
  const std::string content = is_text           ? report.ToText(arguments.assembly)
                              : form == ".html" ? report.ToHtml()
                                                : JsonDocument(report.ToJson());
  if (!arguments.output) return {content};
  base::WriteFileAtomically(*arguments.output, content);
  return {arguments.json ? JsonDocument(report.ToJson())
                         : "wrote " + arguments.output->string() + "\n"};
}

void AddReport(CLI::App& command, TrackArguments& arguments) {
  ReportOptions& options = arguments.report;
  command.add_option("-o,--output", arguments.output, "Write a .html, .json or .txt file")
      ->type_name("FILE");
  command
      .add_option("--metric", options.metric, "One of " + base::Join(base::Names(kMetrics), ", "))
      ->default_str("cycles");
  AddRepeatable(command, "--match", options.patterns, "PATTERN", "List only these functions");
  command.add_flag("--assembly", arguments.assembly,
                   "Show the listed functions' assembly in text too");
  command.add_option("--top", arguments.top, "Rows in each table of functions")
      ->check(CLI::NonNegativeNumber)
      ->default_str(std::format("{} in text, or else {}", options.top, kTopInFiles));
  command.add_option("--history", options.labels, "Labels to look back over")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command.add_option("--factor", options.factor, "What counts as much worse, or unusual")
      ->capture_default_str();
  AddThresholds(command, options.diff);
}

void AddCommands(CLI::App& parent, const std::vector<std::string>& flags) {
  const auto arguments = std::make_shared<TrackArguments>();
  const auto add = [&](const std::string& name, const std::string& help) -> CLI::App& {
    CLI::App& command = *parent.add_subcommand(name, help);
    command.add_option("--db", arguments->store, "The store")
        ->type_name("FILE")
        ->default_str(arguments->store);
    command.add_flag("--json", arguments->json, "Print one JSON object");
    return command;
  };
  const auto reading = [&](Answer (*run)(TrackArguments&, Store&)) {
    return [arguments, run] {
      Store store(arguments->store, base::Database::kExisting);
      Answer answer;
      store.Read([&] { answer = run(*arguments, store); });
      for (const std::string& note : answer.notes) cli::Note(note);
      std::cout << answer.text;
      if (!answer.passes) throw CLI::RuntimeError(1);
    };
  };

  CLI::App& record = add("record", "Compile, analyse and store each function");
  AddRecord(record, arguments->record);
  record.callback([arguments, &flags] {
    arguments->record.matrix.flags = flags;
    RunRecord(*arguments);
  });

  CLI::App& diff = *add("diff", "List what changed; exit with 1 if something got worse")
                        .callback(reading(RunDiff));
  diff.add_option("BEFORE", arguments->before, "A label or a git revision")->required();
  diff.add_option("AFTER", arguments->after, "Another")->required();
  diff.add_flag("--strict", arguments->is_strict,
                "Also fail if a function is gone, or a build is not compared");
  AddThresholds(diff, arguments->report.diff);
  AddRepeatable(diff, "--metric", arguments->report.diff.metrics, "NAME",
                "Compare only this, of " + base::Join(base::Names(kMetrics), ", "));

  CLI::App& check = *add("check", "Enforce requirements; exit with 1 if one is violated")
                         .callback(reading(RunCheck));
  check.add_option("REQUIREMENTS", arguments->requirements, "A TOML file")->required();

  CLI::App& report =
      *add("report", "Show the history and what stands out").callback(reading(RunReport));
  AddReport(report, *arguments);
  for (CLI::App* command : {&check, &report})
    command->add_option("--label", arguments->report.label, "A label or a git revision")
        ->default_str("the latest");
}

}  // namespace
}  // namespace passgym::track

int main(int argc, char** argv) {
  using namespace passgym;
  datasets::LongTask::Watch(cli::ThrowOnCtrlC);
  return cli::RunCommandLine(argc, argv, [](CLI::App& app, const std::vector<std::string>& flags) {
    app.name("passgym")->require_subcommand(1);
    track::AddCommands(*app.add_subcommand("track", "Watch what compilers make of functions")
                            ->require_subcommand(1),
                       flags);
  });
}
