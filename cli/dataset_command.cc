#include <format>
#include <iostream>
#include <memory>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/json_text.h"
#include "base/text.h"
#include "cli/commands.h"
#include "datasets/dataset.h"
#include "datasets/import.h"
#include "datasets/manifest_writer.h"

namespace passgym::cli {
namespace {

constexpr int kListFormatVersion = 1;

void PrintDatasets() {
  for (const datasets::DatasetSummary& summary : datasets::BuiltInDatasets()) {
    std::cout << std::format("{:<24} {}{}\n", summary.name, summary.description,
                             summary.lack.empty() ? "" : " (" + summary.lack + ")");
  }
}

void PrintAsJson(const std::vector<std::string>& names) {
  nlohmann::json programs = nlohmann::json::array();
  for (const std::string& name : names) {
    const service::Program program = datasets::FindProgram(name);
    programs.push_back({{"name", name},
                        {"file", program.text ? nlohmann::json() : nlohmann::json(program.name)},
                        {"flags", program.flags}});
  }
  const nlohmann::json list = {{"format_version", kListFormatVersion}, {"programs", programs}};
  std::cout << base::JsonText(list) << '\n';
}

void AddList(CLI::App& dataset) {
  struct Arguments {
    std::string name;
    size_t limit = 20;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& list =
      *dataset.add_subcommand("list", "Name the built-in datasets, or the programs of one");
  CLI::Option* name =
      list.add_option("DATASET", arguments->name, "Such as corpus-v0/test; fetched if need be");
  list.add_option("--limit", arguments->limit, "Programs to name of an endless dataset")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str()
      ->needs(name);
  list.add_flag("--json", arguments->json, "Print one JSON object, with files and flags")
      ->needs(name);
  list.callback([arguments, name] {
    if (!*name) return PrintDatasets();
    const std::vector<std::string> names =
        datasets::ListPrograms(arguments->name, arguments->limit);
    if (arguments->json) return PrintAsJson(names);
    for (const std::string& program : names) std::cout << program << '\n';
  });
}

void AddShow(CLI::App& dataset) {
  CLI::App& show = *dataset.add_subcommand("show", "Print a program's source");
  const auto uri = std::make_shared<std::string>();
  show.add_option("URI", *uri, "Such as dataset://kernels-v0/matmul/17")->required();
  const CLI::Option* manifest =
      show.add_flag("--manifest")
          ->description("Print a kernel's manifest instead, for the source as kernel.c");
  show.callback([uri, manifest] {
    const service::Program program = datasets::FindProgram(*uri);
    if (!program.text && program.manifest.empty())
      throw base::InputError(*uri + ": not a dataset URI");
    if (*manifest) {
      if (!program.text || !program.kernel)
        throw base::InputError(*uri + ": not a generated kernel");
      std::cout << datasets::ManifestText(*program.kernel);
    } else if (program.language == service::Language::kBitcode) {
      throw base::InputError(
          std::format("{}: bitcode has no source to show; try: {}", *uri,
                      base::ShellCommand({"llvm-dis", program.name, "-o", "-"})));
    } else {
      std::cout << (program.text ? *program.text
                                 : base::ReadFile(program.name, service::kMaxProgramBytes));
    }
  });
}

void AddImport(CLI::App& dataset) {
  struct Arguments {
    std::string commands;
    std::string output = "passgym-dataset";
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *dataset.add_subcommand("import", "Make a dataset of your own build");
  command.add_option("FILE", arguments->commands, "A compile_commands.json, or its directory")
      ->required();
  command.add_option("-o,--output", arguments->output, "The directory to create")
      ->type_name("DIR")
      ->capture_default_str();
  command.callback([arguments] {
    const datasets::ImportReport report =
        datasets::ImportBuild(arguments->commands, arguments->output);
    for (const std::string& entry : report.skipped) std::cerr << "skipped " << entry << '\n';
    if (!report.dropped_flags.empty()) {
      std::cerr << "dropped flags that clang or passgym refuses: "
                << base::Join(report.dropped_flags, " ") << '\n';
    }
    if (report.programs == 0)
      throw base::InputError(arguments->commands + ": no entry gives a program");
    std::cout << std::format("{}: {}, {} skipped\n", arguments->output,
                             base::Count(report.programs, "program"), report.skipped.size());
  });
}

}  // namespace

void AddDatasetCommand(CLI::App& app) {
  CLI::App& dataset =
      *app.add_subcommand("dataset", "List, show and import programs")->require_subcommand(1);
  AddList(dataset);
  AddShow(dataset);
  AddImport(dataset);
}

}  // namespace passgym::cli
