// passgym-service CLIENT_PID: holds LLVM modules for the client at the other end of descriptor 3.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <llvm/Support/ErrorHandling.h>

#include "service/compiler/llvm_options.h"
#include "service/server/server.h"

namespace passgym::service {
namespace {

pid_t client = 0;

// The signal comes when the thread that started us ends, which need not be the client's last.
void ExitIfOrphaned(int /*signal*/) {
  if (getppid() != client) _exit(0);
}

template <Failure::Kind Kind>
void ReportAndExit(void* channel, const char* reason, bool /*wants_crash_report*/) {
  SendFailure(*static_cast<Channel*>(channel), {Kind, reason}, /*exiting=*/true);
  _exit(1);
}

}  // namespace
}  // namespace passgym::service

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the client sees a crash.
  using passgym::service::Failure;
  if (argc == 2) passgym::service::client = static_cast<pid_t>(std::strtol(argv[1], nullptr, 10));
  if (passgym::service::client != getppid()) {
    std::fputs("passgym-service is started by passgym when it is needed.\n", stderr);
    return 2;
  }
  std::signal(passgym::service::kClientGoneSignal, passgym::service::ExitIfOrphaned);

  passgym::service::Channel channel{passgym::base::Fd(passgym::service::kServiceSocket)};
  llvm::install_fatal_error_handler(passgym::service::ReportAndExit<Failure::Kind::kFatalError>,
                                    &channel);
  llvm::install_bad_alloc_error_handler(
      passgym::service::ReportAndExit<Failure::Kind::kMemoryLimit>, &channel);
  llvm::install_out_of_memory_new_handler();
  passgym::service::InitializeLlvm();
  passgym::service::Serve(channel);
  return 0;
}
