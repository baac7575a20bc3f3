// Work on a dataset that takes a while: it shows a progress bar, can be given up, and builds its
// result out of sight.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>

#include "service/support/process.h"
#include "service/support/progress_bar.h"

namespace passgym {

class LongTask {
 public:
  // Sets, once at start-up, how the process hears of Ctrl-C. Each task calls `watch` as it starts,
  // and keeps the heartbeat until it ends.
  static void Watch(std::function<Heartbeat()> watch);

  explicit LongTask(size_t parts = 1);

  void Describe(std::string status);
  void FinishPart();

  // Redraws the bar, and throws if the user has given up.
  void Beat();
  Heartbeat heartbeat() {
    return [this] { Beat(); };
  }

  // Calls `work` with each index below `count`, on every core. Passes on the first exception.
  void ForEach(size_t count, const std::function<void(size_t, const Heartbeat&)>& work);

 private:
  Heartbeat watcher_;
  ProgressBar bar_;
  std::string status_;
  size_t parts_;
  size_t parts_done_ = 0;
  double share_of_part_ = 0;
};

// An empty directory that replaces whatever was at `path`, and is removed unless it is published.
class StagedDirectory {
 public:
  explicit StagedDirectory(std::filesystem::path path);
  StagedDirectory(const StagedDirectory&) = delete;
  StagedDirectory& operator=(const StagedDirectory&) = delete;
  ~StagedDirectory();

  const std::filesystem::path& path() const { return path_; }
  void Write(const std::filesystem::path& name, std::string_view content) const;
  void PublishAs(const std::filesystem::path& target) const;

 private:
  std::filesystem::path path_;
};

}  // namespace passgym
