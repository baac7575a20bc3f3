#include <format>
#include <iostream>

#include "cli/commands.h"
#include "driver/doctor.h"
#include "service/client/installation.h"

namespace passgym::cli {

void AddDoctorCommand(CLI::App& app) {
  app.add_subcommand("doctor", "Check the installation")->callback([] {
    std::cout << "passgym " << service::Version() << '\n';
    bool ok = true;
    for (const driver::Finding& finding : driver::Diagnose()) {
      std::cout << std::format("{:<7} {:<8} {}\n", finding.ok ? "ok" : "FAILED", finding.subject,
                               finding.detail);
      ok = ok && finding.ok;
    }
    if (!ok) throw CLI::RuntimeError();
  });
}

}  // namespace passgym::cli
