// A job with its program and its plugins inside, so that a node needs none of this machine's files.
#pragma once

#include <nlohmann/json.hpp>

#include "search/job.h"

namespace passgym::search {

// False for a program that needs files of its own to be compiled from bitcode, or to be run.
bool CanTravel(const service::Unit& unit);

nlohmann::json PackJob(const JobOptions& options, const service::Unit& unit);

// The plugins last as long as this does.
class UnpackedJob {
 public:
  UnpackedJob(const nlohmann::json& parcel, base::Heartbeat heartbeat);

  const JobOptions& options() const { return options_; }

 private:
  base::TempDir plugins_;
  JobOptions options_;
};

}  // namespace passgym::search
