// `dataset` and `doctor`, which only show things.

#include <format>
#include <iostream>
#include <memory>

#include "cli/commands.h"
#include "datasets/dataset.h"
#include "datasets/manifest_writer.h"
#include "env/doctor.h"
#include "service/client/installation.h"
#include "service/support/errors.h"

namespace passgym {

void AddDatasetCommand(CLI::App& app) {
  CLI::App& dataset =
      *app.add_subcommand("dataset", "Look at the built-in programs")->require_subcommand(1);
  dataset.add_subcommand("list", "Name the built-in datasets")->callback([] {
    for (const DatasetSummary& summary : BuiltInDatasets()) {
      std::cout << std::format("{:<24} {}{}\n", summary.name, summary.description,
                               summary.installed ? "" : " (not installed)");
    }
  });

  CLI::App& show = *dataset.add_subcommand("show", "Print a program's source");
  const auto uri = std::make_shared<std::string>();
  show.add_option("URI", *uri, "Such as dataset://kernels-v0/matmul/17")->required();
  const CLI::Option* manifest =
      show.add_flag("--manifest", "Print a kernel's manifest instead, for the source as kernel.c");
  show.callback([uri, manifest] {
    const Program program = FindProgram(*uri);
    if (!program.text) throw InputError(*uri + ": not a dataset URI");
    if (*manifest && !program.kernel) throw InputError(*uri + ": not a kernel");
    std::cout << (*manifest ? ManifestText(*program.kernel) : *program.text);
  });
}

void AddDoctorCommand(CLI::App& app) {
  app.add_subcommand("doctor", "Check the installation")->callback([] {
    std::cout << "passgym " << Version() << '\n';
    bool ok = true;
    for (const Finding& finding : Diagnose()) {
      std::cout << std::format("{:<7} {:<8} {}\n", finding.ok ? "ok" : "FAILED", finding.subject,
                               finding.detail);
      ok = ok && finding.ok;
    }
    if (!ok) throw CLI::RuntimeError();
  });
}

}  // namespace passgym
