// What the `bench` commands share: a progress bar while they measure, then a table or JSON.
#pragma once

#include <iostream>
#include <memory>

#include <CLI/CLI.hpp>

#include "base/progress_bar.h"

namespace passgym::benchmarks {

// Adds --json. Once `command` is chosen, `measure` gets the options as they were parsed.
template <typename Options, typename Measure, typename Print>
void ReportWhenChosen(CLI::App& command, const std::shared_ptr<Options>& options, Measure measure,
                      Print print) {
  const auto json = std::make_shared<bool>();
  command.add_flag("--json", *json, "Print one JSON object");
  command.callback([=] {
    const auto report = [&] {
      base::ProgressBar bar;
      Options watched = *options;
      watched.on_progress = [&bar](double fraction_done) { bar.Show(fraction_done); };
      return measure(watched);
    }();
    if (*json) {
      std::cout << report.ToJson() << '\n';
    } else {
      print(report);
    }
  });
}

}  // namespace passgym::benchmarks
