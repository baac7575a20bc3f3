// What `tune` and `apply` share: one program, an objective, and maybe a file to write.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "search/report.h"
#include "service/client/session.h"

namespace passgym {

struct JobOptions {
  std::string program;  // A file or a dataset URI.
  std::vector<std::string> flags;
  std::string objective = "size";
  std::optional<std::filesystem::path> output;  // Ends in .o, .s, .ll or .bc.
  ServiceOptions service;
};

class Job {
 public:
  // A pipeline's outcome, taken as stock tools would get it: one run of all its passes on the
  // unoptimised IR, and an object file from clang itself.
  struct Outcome {
    Pipeline pipeline;
    double cost = 0;
    std::string output;  // The content for the output file, if one is wanted.
    bool is_plain_clang = false;
    std::string doubt;  // For the user, if replays cannot be compared with this.
  };

  // Checks the options and loads the program. Throws InputError.
  explicit Job(const JobOptions& options);

  // Throws CompilerFailure.
  Outcome Replay(const Pipeline& pipeline) const;

  // Plain clang's.
  Outcome Baseline() const;

  // Writes the output file.
  Report Finish(const Outcome& outcome, const Outcome& baseline) const;

  const Objective& objective() const { return objective_; }
  const std::shared_ptr<Service>& service() const { return service_; }
  const std::shared_ptr<const Unit>& unit() const { return unit_; }

 private:
  Outcome Settle(Session& session, const std::function<std::string(Format)>& emit) const;

  const Objective& objective_;
  std::optional<std::filesystem::path> output_;
  std::shared_ptr<Service> service_;
  std::shared_ptr<const Unit> unit_;
};

// Runs exactly `passes` on the unoptimised IR, for better or worse. White space separates steps.
// Throws CompilerFailure.
Report Apply(const JobOptions& options, const std::string& passes);

}  // namespace passgym
