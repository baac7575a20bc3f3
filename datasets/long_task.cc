#include "datasets/long_task.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/cores.h"
#include "base/parallel.h"

namespace passgym::datasets {
namespace {

std::function<base::Heartbeat()> start_watching;

}  // namespace

void LongTask::Watch(std::function<base::Heartbeat()> watch) { start_watching = std::move(watch); }

LongTask::LongTask(size_t parts)
    : watcher_(start_watching ? start_watching() : base::Heartbeat()), parts_(parts) {}

void LongTask::Describe(std::string status) {
  status_ = std::move(status);
  Beat();
}

void LongTask::FinishPart() {
  ++parts_done_;
  share_of_part_ = 0;
}

void LongTask::Beat() {
  bar_.Show((static_cast<double>(parts_done_) + share_of_part_) / static_cast<double>(parts_),
            status_);
  if (watcher_) watcher_();
}

void LongTask::ForEach(size_t count,
                       const std::function<void(size_t, const base::Heartbeat&)>& work) {
  std::atomic<size_t> done = 0;
  const base::Heartbeat show = [&] {
    share_of_part_ = static_cast<double>(done) / static_cast<double>(std::max(count, size_t{1}));
    Beat();
  };
  base::InParallel(count, base::UsableCores(), show,
                   [&](size_t index, const base::Heartbeat& heartbeat) {
                     work(index, heartbeat);
                     ++done;
                   });
}

}  // namespace passgym::datasets
