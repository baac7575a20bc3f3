#include "cli/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <memory>
#include <mutex>
#include <string_view>
#include <tuple>

#include "base/errors.h"

namespace passgym::cli {
namespace {

std::atomic<bool> interrupted = false;

void NoteInterrupt(int signal) {
  constexpr std::string_view kNote = "\npassgym: finishing; Ctrl-C again quits at once\n";
  std::ignore = write(STDERR_FILENO, kNote.data(), kNote.size());
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

volatile std::sig_atomic_t got_ctrl_c = 0;

// While there is one, Ctrl-C lets a download or an import clear up after itself.
class CtrlCDeferred {
 public:
  CtrlCDeferred() : previous_(std::signal(SIGINT, [](int) { got_ctrl_c = 1; })) {}
  CtrlCDeferred(const CtrlCDeferred&) = delete;
  CtrlCDeferred& operator=(const CtrlCDeferred&) = delete;
  ~CtrlCDeferred() { std::signal(SIGINT, previous_); }

 private:
  void (*previous_)(int);
};

}  // namespace

void CatchInterrupt() { std::signal(SIGINT, NoteInterrupt); }

bool WasInterrupted() { return interrupted; }

base::Heartbeat ThrowOnCtrlC() {
  static std::mutex mutex;
  static std::weak_ptr<CtrlCDeferred> current;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<CtrlCDeferred> deferred = current.lock();
  if (deferred == nullptr) current = deferred = std::make_shared<CtrlCDeferred>();
  return [deferred] {
    if (got_ctrl_c != 0) throw base::Error("interrupted");
  };
}

}  // namespace passgym::cli
