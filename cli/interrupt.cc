#include "cli/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>
#include <tuple>

namespace passgym {
namespace {

std::atomic<bool> interrupted = false;

void NoteInterrupt(int signal) {
  constexpr std::string_view kNote = "\npassgym: finishing; Ctrl-C again quits at once\n";
  std::ignore = write(STDERR_FILENO, kNote.data(), kNote.size());
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

}  // namespace

void CatchInterrupt() { std::signal(SIGINT, NoteInterrupt); }

bool WasInterrupted() { return interrupted; }

}  // namespace passgym
