// Work on a dataset that takes a while: it shows a progress bar, and can be given up.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "base/process.h"
#include "base/progress_bar.h"

namespace passgym::datasets {

class LongTask {
 public:
  // Sets, once at start-up, how the process hears of Ctrl-C. Each task calls `watch` as it starts,
  // and keeps the heartbeat until it ends.
  static void Watch(std::function<base::Heartbeat()> watch);

  explicit LongTask(size_t parts = 1);

  void Describe(std::string status);
  void FinishPart();

  // Redraws the bar, and throws if the user has given up.
  void Beat();
  base::Heartbeat heartbeat() {
    return [this] { Beat(); };
  }

  // Calls `work` with each index below `count`, on every core. Passes on the first exception.
  void ForEach(size_t count, const std::function<void(size_t, const base::Heartbeat&)>& work);

 private:
  base::Heartbeat watcher_;
  base::ProgressBar bar_;
  std::string status_;
  size_t parts_;
  size_t parts_done_ = 0;
  double share_of_part_ = 0;
};

}  // namespace passgym::datasets
