// Keeps what is built with trial settings out of the user's build, however the run ends.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/process.h"
#include "driver/project/workplace.h"

namespace passgym::driver {

// What has a build compile some sources again.
struct Invalidation {
  std::vector<std::filesystem::path> to_touch;
  std::vector<std::filesystem::path> to_remove;  // In this order, after the others are touched.

  void Apply() const;
};

class TrialTree {
 public:
  // Starts a process that cleans up once this one and its commands have ended, also by a kill.
  explicit TrialTree(const Workplace& place);
  TrialTree(const TrialTree&) = delete;
  TrialTree& operator=(const TrialTree&) = delete;
  ~TrialTree();

  // Copies the trees, and mounts each copy at its tree's path, for this process and its children
  // alone. So a build that names its own files by absolute paths works as it is. Returns why that
  // cannot be done, or else nothing. The process must have no other thread.
  std::string EnterCopy(const base::Heartbeat& heartbeat);
  void LeaveCopy();
  bool is_in_copy() const { return is_in_copy_; }

  // For what a trial may write outside the copy. It replaces the last, and is applied at the end.
  void SetCleanup(const Invalidation& cleanup) const;

  // The cleaning waits for whoever holds this.
  int held_fd() const { return link_.get(); }

 private:
  std::string WhyNotCopied() const;

  const Workplace& place_;
  base::TempDir scratch_;
  base::Fd link_;
  std::optional<base::Child> cleaner_;
  bool is_in_copy_ = false;
};

}  // namespace passgym::driver
