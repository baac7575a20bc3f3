#include "datasets/long_task.h"

#include <algorithm>
#include <atomic>
#include <format>
#include <future>
#include <utility>
#include <vector>

#include "service/support/cores.h"
#include "service/support/errors.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;

std::function<Heartbeat()> start_watching;

struct Abandoned {};

}  // namespace

void LongTask::Watch(std::function<Heartbeat()> watch) { start_watching = std::move(watch); }

LongTask::LongTask(size_t parts)
    : watcher_(start_watching ? start_watching() : Heartbeat()), parts_(parts) {}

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

void LongTask::ForEach(size_t count, const std::function<void(size_t, const Heartbeat&)>& work) {
  std::atomic<size_t> next = 0;
  std::atomic<size_t> done = 0;
  std::atomic<bool> abandoned = false;
  const Heartbeat stop_if_abandoned = [&] {
    if (abandoned) throw Abandoned();
  };
  const auto take_turns = [&] {
    try {
      for (size_t i = next++; i < count && !abandoned; i = next++, ++done) {
        work(i, stop_if_abandoned);
      }
    } catch (...) {
      if (!abandoned.exchange(true)) throw;
    }
  };
  std::vector<std::future<void>> workers(AllowedCores().size());
  try {
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, take_turns);
    for (std::future<void>& worker : workers) {
      while (worker.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
        share_of_part_ =
            static_cast<double>(done) / static_cast<double>(std::max(count, size_t{1}));
        Beat();
      }
      worker.get();
    }
  } catch (...) {
    abandoned = true;
    throw;
  }
}

StagedDirectory::StagedDirectory(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  fs::remove_all(path_, error);
  if (!fs::create_directories(path_, error)) {
    throw InputError(
        std::format("{}: cannot write: {}", path_.parent_path().string(), error.message()));
  }
}

StagedDirectory::~StagedDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void StagedDirectory::Write(const fs::path& name, std::string_view content) const {
  fs::create_directories((path_ / name).parent_path());
  WriteFileAtomically(path_ / name, content);
}

void StagedDirectory::PublishAs(const fs::path& target) const { fs::rename(path_, target); }

}  // namespace passgym
