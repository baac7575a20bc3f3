#include "service/support/machine_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <format>
#include <thread>

namespace passgym {
namespace {

constexpr Seconds kPatience{60};
constexpr std::chrono::microseconds kPause{500};

// Bytes of the file. Timing holds the gate while it waits, so that work cannot starve it.
constexpr off_t kGate = 0;
constexpr off_t kMachine = 1;

std::atomic<bool> was_forced = false;

// Also true where the file cannot be locked at all.
bool TryLock(const Fd& file, short type, off_t start, off_t length) {
  const struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
  return fcntl(file.get(), F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

Fd OpenLockFile() {
  // Not under TMPDIR, which differs between jobs that share the processor.
  static const auto& path = *new std::string(std::format("/tmp/passgym-{}.lock", getuid()));
  return Fd(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
}

}  // namespace

MachineLock::MachineLock(Use use, const Heartbeat& heartbeat) : file_(OpenLockFile()) {
  static std::atomic<bool> gave_up = false;  // One long wait is enough for a holder that is stuck.
  const short type = use == kTiming ? F_WRLCK : F_RDLCK;
  const auto acquire = [&] {
    if (use == kTiming && !TryLock(file_, type, kGate, 1)) return false;
    return TryLock(file_, type, kGate, kMachine + 1);
  };
  for (const Clock::time_point start = Clock::now(); !acquire();) {
    if (gave_up || Clock::now() - start > kPatience) {
      gave_up = true;
      if (use == kTiming) was_forced = true;
      return;
    }
    std::this_thread::sleep_for(kPause);
    if (heartbeat) heartbeat();
  }
  gave_up = false;
  TryLock(file_, F_UNLCK, kGate, 1);
}

bool MachineLock::WasForced() { return was_forced; }

// Closing is not enough if another thread has forked meanwhile.
MachineLock::~MachineLock() { TryLock(file_, F_UNLCK, kGate, kMachine + 1); }

}  // namespace passgym
