// One program on one target: its reference, and the way from a group to an object.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/campaign/executor.h"
#include "benchmarks/campaign/record.h"
#include "env/problem.h"

namespace passgym::campaign {

class Workbench {
 public:
  // Throws InputError if plain clang's build does not pass, or is too large or too slow.
  Workbench(const std::shared_ptr<service::Service>& service, const Subject& subject,
            const Assignment& assignment, bool has_guards);

  plan::Pipeline PipelineOf(const Group& group);

  // These throw CompilerFailure.
  service::Session After(const plan::Pipeline& pipeline);
  void Judge(service::Session& session);

  // For each object, how it differs from the reference when it runs. Empty if it does not.
  std::vector<std::string> Symptoms(std::span<const std::string> objects) const;

  // What stock clang and ld.lld build with the flags of `passgym flags`. Throws InputError.
  std::string Predicted(const std::string& predictor) const;

  // Shell commands that build and run the session's program with stock tools.
  std::string Replay(service::Session& session);

  std::string RunCommand(const std::string& object_file) const {
    return executor_.Command(object_file);
  }

  const std::string& reference() const { return reference_; }
  // No list is empty.
  const std::map<plan::Site::Kind, std::vector<plan::Site>>& sites() const { return sites_; }
  int64_t instructions() const { return problem_.unit()->start.instructions; }

 private:
  std::string Define(std::string_view name);
  const std::vector<std::string>& ProfileRuns();

  bool has_guards_;
  std::string facts_;
  env::Problem problem_;
  Executor executor_;
  std::string reference_;
  Outcome expected_;
  std::map<plan::Site::Kind, std::vector<plan::Site>> sites_;
  std::optional<std::vector<std::string>> profile_runs_;
};

}  // namespace passgym::campaign
