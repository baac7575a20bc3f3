#include "service/runner/disposable.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <format>
#include <fstream>

#include <llvm/Support/ErrorHandling.h>

#include "base/text.h"
#include "service/api/profile.h"
#include "service/runner/mapping.h"

namespace passgym::service {

// In memory that parent and child share.
struct Watch::Board {
  using Text = std::array<char, 1024>;

  Text activity;
  double allowed_seconds;
  bool finished;
  bool failed;
  Text overrun;  // The buffer beside a fault.
  Failure::Kind kind;
  Text message;
  size_t count;
  std::array<double, 1024> numbers;
};

namespace {

using Board = Watch::Board;

constexpr size_t kQuotedErrorBytes = 500;

void Write(std::string_view text, Board::Text& place) {
  place.at(text.copy(place.data(), place.size() - 1)) = '\0';
}

void SetTimer(int clock, base::Seconds time) {
  const auto micros = static_cast<int64_t>(std::clamp(time.count(), 1e-6, 1e9) * 1e6);
  const itimerval timer{.it_value = {micros / 1'000'000, micros % 1'000'000}};
  setitimer(clock, &timer, nullptr);
}

[[noreturn]] void Fail(Board& board, Failure::Kind kind, std::string_view message) {
  board.kind = kind;
  Write(message, board.message);
  board.failed = true;
  _exit(1);
}

void LimitMemory(int64_t megabytes) {
  std::array<size_t, 6> pages{};  // The last is of the data that the service has already.
  std::ifstream statm("/proc/self/statm");
  for (size_t& count : pages) statm >> count;
  const rlim_t bytes = pages.back() * getpagesize() + (megabytes << 20);
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_DATA, &limit);
  setrlimit(RLIMIT_FSIZE, &limit);
}

void Isolate(Board& board, pid_t service, const base::Fd& errors, const base::Fd& profile) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != service) _exit(1);
  const base::Fd nothing(open("/dev/null", O_WRONLY));
  dup2(nothing.get(), STDOUT_FILENO);
  dup2(errors.get(), STDERR_FILENO);
  dup2(profile.get(), kProfileFd);  // In place of the service's socket.
  for (const int signal : {SIGALRM, SIGPROF, SIGSEGV, SIGBUS, SIGFPE}) std::signal(signal, SIG_DFL);
  const auto report = [](void* shared, const char* reason, bool /*wants_crash_report*/) {
    Fail(*static_cast<Board*>(shared), Failure::Kind::kFatalError, reason);
  };
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler(report, &board);
  llvm::remove_bad_alloc_error_handler();
  std::set_new_handler(nullptr);
}

[[noreturn]] void Work(Board& board, const RunLimits& limits,
                       const std::function<std::vector<double>(Watch&)>& work) noexcept {
  try {
    LimitMemory(limits.memory_mb);
    Watch watch(board, limits);
    watch.Begin("loading the code");
    watch.Allow(limits.timeout);
    for (const double number : work(watch)) board.numbers.at(board.count++) = number;
  } catch (const CompilerFailure& error) {
    Fail(board, error.failure().kind, error.failure().message);
  } catch (const std::bad_alloc&) {
    Fail(board, Failure::Kind::kMemoryLimit, std::format("more than {} MB", limits.memory_mb));
  } catch (const std::exception& error) {
    Fail(board, Failure::Kind::kCrash, std::format("exception: {}", error.what()));
  }
  board.finished = true;
  _exit(0);
}

Failure Diagnose(const Board& board, const base::ExitStatus& status, const RunLimits& limits) {
  if (board.failed) return {board.kind, board.message.data()};
  if (board.overrun.front() != '\0') {
    return {Failure::Kind::kCrash,
            std::format("{} outside {}", status.Describe(), board.overrun.data())};
  }
  if (status.signal != SIGPROF && status.signal != SIGALRM) {
    return {Failure::Kind::kCrash, status.Describe()};
  }
  const double seconds = status.signal == SIGPROF ? board.allowed_seconds : limits.timeout.count();
  return {Failure::Kind::kTimeout, std::format("no end in {:.3g} seconds", seconds)};
}

}  // namespace

void Watch::Begin(const std::string& activity) { Write(activity, board_.activity); }

void Watch::OnFault(Blame blame) {
  static Blame current;
  static Board* board = nullptr;
  current = std::move(blame);
  board = &board_;
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;  // The fault then comes again, and ends the child.
  action.sa_sigaction = [](int /*signal*/, siginfo_t* fault, void* /*context*/) {
    if (current) Write(current(fault->si_addr), board->overrun);
  };
  sigaction(SIGSEGV, &action, nullptr);
}

void Watch::Allow(base::Seconds time) {
  board_.allowed_seconds = time.count();
  SetTimer(ITIMER_PROF, time);
  SetTimer(ITIMER_REAL, limits_.timeout);
}

ChildOutput RunDisposable(const RunLimits& limits,
                          const std::function<std::vector<double>(Watch&)>& work) {
  const Mapping shared(sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED);
  Board& board = *reinterpret_cast<Board*>(shared.data());
  const base::Fd errors = base::MemoryFile();
  const base::Fd profile = base::MemoryFile();
  const pid_t service = getpid();
  const pid_t child = base::CheckSystemCall(fork(), "fork");
  if (child == 0) {
    Isolate(board, service, errors, profile);
    Work(board, limits, work);
  }
  int ending = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &ending, 0));
  if (board.finished) {
    return {{board.numbers.begin(), board.numbers.begin() + board.count}, base::ReadAll(profile)};
  }

  const base::ExitStatus status = base::ExitStatus::FromWait(ending);
  Failure failure = Diagnose(board, status, limits);
  failure.message = std::format("{}: {}", board.activity.data(), failure.message);
  std::array<char, kQuotedErrorBytes + 1> said{};
  if (!board.failed && pread(errors.get(), said.data(), kQuotedErrorBytes, 0) > 0) {
    failure.message += std::format(", after: {}", base::Trim(said.data()));
  }
  throw ChildFailure(std::move(failure), status.signal, board.overrun.front() != '\0');
}

}  // namespace passgym::service
