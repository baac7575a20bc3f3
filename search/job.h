// What `tune`, `suggest` and `apply` share: one program, an objective, and maybe a file to write.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "env/problem.h"
#include "search/report.h"

namespace passgym::search {

// For TestBed::Measure, where the time is to be reported.
inline constexpr double kReportedPrecision = 0.01;
inline constexpr base::Seconds kReportPatience{3};

// Says that a speed-up was too uncertain to be taken.
std::string NoGainNote(const service::Speedup& speedup);

struct JobOptions {
  std::string program;  // A file or a dataset URI.
  std::vector<std::string> flags;
  std::string objective = "size";
  std::optional<std::filesystem::path> output;  // See service::FormatOf.
  service::ServiceOptions service;
  env::Liberties liberties;
  std::string
      stored_unit;  // From Unit::Serialize, in place of the program. Then there is no output.
  // Whether, with no output, the report's command may name a plan in the cache, and so be short.
  bool caches_plan = false;
};

// A pipeline ran to its end, but the program then crashed, hung or gave other results.
class Misbehaviour : public service::CompilerFailure {
 public:
  using service::CompilerFailure::CompilerFailure;
};

class Job {
 public:
  // A plan's outcome, taken as stock tools would get it: one run of all its passes on the
  // unoptimised IR, and an object file from clang itself.
  struct Outcome {
    plan::Replay replay;
    plan::Pipeline pipeline;  // What that lowers to.
    double cost = 0;
    std::optional<service::BytesByKind> bytes;  // If the cost is bytes.
    std::optional<service::Timing> timing;      // Beside the baseline, if the objective is timed.
    std::string output;  // The content for the output file, if one is wanted.
    bool is_plain_clang = false;
    std::vector<std::string> notes;  // Where decisions were left out.
    std::string doubt;               // For the user, if replays cannot be compared with this.

    // By more than noise.
    bool Beats(const Outcome& baseline) const;
  };

  // Checks the options and loads the program. Throws InputError.
  explicit Job(const JobOptions& options);
  Job(const JobOptions& options, const std::shared_ptr<service::Service>& service);

  // For the outcomes from now on. Throws InputError.
  void SetOutput(const std::optional<std::filesystem::path>& output);

  // Under the contract. Runs and compares the object too, if the program can run. Throws
  // CompilerFailure.
  Outcome Replay(const plan::Plan& plan);

  // The same for a plan of `other`, which has this program with more flags and the same service.
  Outcome ReplayOf(Job& other, const plan::Plan& plan);

  // The first half of that: it runs the passes for the judge, and generates no code.
  Outcome Judge(const plan::Plan& plan);

  // The same with no guard added and no judge, for a pipeline that a report has spelled out.
  Outcome ReplayAsItIs(const plan::Pipeline& pipeline);

  // What to give where nothing is better: the baseline, unless that breaks the contract.
  Outcome Fallback(const Outcome& baseline);

  // Plain clang's.
  Outcome Baseline();

  // How to get the outcome, with nothing measured. Writes the plan's file, if the command has one.
  Report Describe(const Outcome& outcome);

  // Writes the output file.
  Report Finish(const Outcome& outcome, const Outcome& baseline);

  env::Problem& problem() { return problem_; }

 private:
  Outcome Measure(Outcome outcome, std::shared_ptr<const service::Unit> unit);
  void Settle(service::Session& session, const std::function<std::string(service::Format)>& emit,
              bool runs, Outcome& outcome);
  // Returns the file, if a command is to name it.
  std::optional<std::filesystem::path> WritePlan(const Outcome& outcome) const;
  std::filesystem::path OutputName() const;  // For commands.

  std::optional<std::filesystem::path> output_;
  bool has_sources_;
  bool caches_plan_;
  bool writes_record_;
  env::Problem problem_;
};

}  // namespace passgym::search
