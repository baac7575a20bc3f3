// passgym-shell SECONDS BYTES COMMAND runs one of the user's commands for `project tune`, and ends
// all that it has started: when its shell ends, after SECONDS, or when standard input closes, as it
// does if the tuner is killed. The command has no terminal and no input. The last BYTES of each
// output are passed on, and descriptor 3 gets the rest of what driver/project/command.cc reads.

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <format>
#include <fstream>
#include <iostream>
#include <thread>

#include "base/errors.h"
#include "base/process.h"

namespace passgym::driver {
namespace {

constexpr int kResultFd = 3;
constexpr base::Seconds kTimeToCleanUp{2};

class Tail {
 public:
  explicit Tail(size_t bytes) : bytes_(bytes) {
    std::array<int, 2> ends{};
    base::CheckSystemCall(pipe2(ends.data(), O_CLOEXEC), "pipe");
    reader_ = base::Fd(ends[0]);
    writer_ = base::Fd(ends[1]);
    fcntl(reader_.get(), F_SETFL, O_NONBLOCK);
  }

  // Returns whether there was something to read.
  bool ReadSome() {
    const ssize_t count = read(reader_.get(), block_.data() + filled_, block_.size() - filled_);
    if (count <= 0) return false;
    text_.append(block_.data() + filled_, count);
    if (text_.size() > 2 * bytes_) text_.erase(0, text_.size() - bytes_);
    filled_ = (filled_ + count) % block_.size();
    if (filled_ == 0) digest_ = digest_.Then({block_.data(), block_.size()});
    return true;
  }

  std::string_view Text() const {
    return std::string_view(text_).substr(text_.size() - std::min(text_.size(), bytes_));
  }
  // Of all of it, however it was cut into writes.
  base::Digest Whole() const { return digest_.Then({block_.data(), filled_}); }

  int reader() const { return reader_.get(); }
  int writer() const { return writer_.get(); }

 private:
  size_t bytes_;
  base::Fd reader_;
  base::Fd writer_;
  std::string text_;
  std::array<char, size_t{1} << 16> block_{};
  size_t filled_ = 0;
  base::Digest digest_;
};

pid_t StartShell(char* command, const Tail& out, const Tail& err) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, out.writer(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, err.writer(), STDERR_FILENO);
  posix_spawn_file_actions_addclose(&files, kResultFd);
  posix_spawn_file_actions_addclose(&files, kResultFd + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  std::string shell = "/bin/sh";
  std::string flag = "-c";
  const std::array<char*, 4> argv = {shell.data(), flag.data(), command, nullptr};
  pid_t pid = 0;
  errno = posix_spawn(&pid, argv[0], &files, &attributes, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  base::CheckSystemCall(-errno, shell);
  return pid;
}

// Orphans become our children, even those that have left the shell's session.
void KillChildren() {
  std::error_code ignored;
  for (const auto& process : std::filesystem::directory_iterator("/proc", ignored)) {
    std::string line;
    std::getline(std::ifstream(process.path() / "stat"), line);
    constexpr size_t kToParent = std::string_view(") S ").size();
    const size_t name_end = line.rfind(')');
    if (name_end != line.npos && std::stoi(line.substr(name_end + kToParent)) == getpid())
      kill(std::stoi(line), SIGKILL);
  }
}

// Calls `urge` until no child is left, or for as long as cleaning up may take.
void WaitForChildren(const std::function<void()>& urge) {
  for (const base::Clock::time_point start = base::Clock::now();
       base::Clock::now() - start < kTimeToCleanUp;) {
    const pid_t ended = waitpid(-1, nullptr, WNOHANG);
    if (ended < 0) return;
    if (ended > 0) continue;
    urge();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void Supervise(base::Seconds timeout, size_t bytes, char* command) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGTERM}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, nullptr);
  const base::Fd signals(
      base::CheckSystemCall(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK), "signalfd"));
  Tail out(bytes);
  Tail err(bytes);
  const base::Clock::time_point start = base::Clock::now();
  const pid_t shell = StartShell(command, out, err);

  std::optional<int> status;
  rusage usage{};
  for (bool is_wanted = true; is_wanted && !status && base::Clock::now() - start < timeout;) {
    constexpr int kPollMilliseconds = 100;
    std::array<pollfd, 4> events = {{{STDIN_FILENO, POLLIN},
                                     {signals.get(), POLLIN},
                                     {out.reader(), POLLIN},
                                     {err.reader(), POLLIN}}};
    poll(events.data(), events.size(), kPollMilliseconds);
    out.ReadSome();
    err.ReadSome();
    signalfd_siginfo signal{.ssi_signo = SIGCHLD};
    std::ignore = read(signals.get(), &signal, sizeof signal);
    is_wanted = events[0].revents == 0 && signal.ssi_signo == SIGCHLD;
    int code = 0;
    for (pid_t ended = 0; !status && (ended = wait4(-1, &code, WNOHANG, &usage)) > 0;) {
      if (ended == shell) status = code;
    }
  }
  const base::Seconds elapsed = base::Clock::now() - start;
  if (!status) {
    kill(-shell, SIGTERM);  // So that make and the compiler remove what they have begun.
    WaitForChildren([] {});
  }
  WaitForChildren(KillChildren);
  for (const base::Clock::time_point end = base::Clock::now();
       (out.ReadSome() || err.ReadSome()) && base::Clock::now() - end < kTimeToCleanUp;)
    continue;

  std::cout << out.Text() << std::flush;
  std::cerr << err.Text();
  const base::ProcessorUsage used = base::ProcessorUsage::Of(usage);
  const std::string result =
      std::format("{} {} {} {} {}", status.value_or(SIGTERM), elapsed.count(),
                  used.processor_seconds, used.preemptions, out.Whole().Hex());
  base::CheckSystemCall(static_cast<int>(write(kResultFd, result.data(), result.size())), "write");
}

}  // namespace
}  // namespace passgym::driver

int main(int argc, char** argv) try {
  if (argc != 4) throw passgym::base::Error("it is started by `passgym project tune`");
  passgym::driver::Supervise(passgym::base::Seconds(std::stod(argv[1])), std::stoull(argv[2]),
                             argv[3]);
} catch (const std::exception& error) {
  std::cerr << "passgym-shell: " << error.what() << '\n';
  return 1;
}
