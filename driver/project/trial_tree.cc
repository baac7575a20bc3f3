#include "driver/project/trial_tree.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <format>
#include <fstream>
#include <thread>

#include "base/text.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kMostCopiedBytes = uintmax_t{16} << 30;

// Its input closes when the tuner and its commands have ended. It holds their locks, from
// descriptor 3 on, until the user's build is in order.
constexpr const char* kCleaner = R"(trap '' HUP INT TERM
read -r nothing
xargs -0r touch -c -- <"$1/touch"
xargs -0r rm -f -- <"$1/remove"
exec 3<&- 4<&- 5<&-
chmod -R u+rwX "$1"
rm -rf -- "$1")";

bool WriteSetting(const char* path, const std::string& text) {
  return static_cast<bool>(std::ofstream(path) << text << std::flush);
}

// Without the privilege to mount, it takes a user namespace, in which the user keeps their own ids.
bool EnterMountNamespace() {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  return (unshare(CLONE_NEWNS) == 0 ||
          (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
           WriteSetting("/proc/self/setgroups", "deny") &&
           WriteSetting("/proc/self/uid_map", std::format("{0} {0} 1", user)) &&
           WriteSetting("/proc/self/gid_map", std::format("{0} {0} 1", group)))) &&
         mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0;
}

// In a child, since there is no way back out of a namespace that turns out to allow nothing.
bool CanEnterMountNamespace() {
  const pid_t child = base::CheckSystemCall(fork(), "fork");
  if (child == 0) _exit(EnterMountNamespace() ? 0 : 1);
  int status = 1;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status == 0;
}

void Bind(const fs::path& from, const fs::path& to) {
  base::CheckSystemCall(mount(from.c_str(), to.c_str(), nullptr, MS_BIND | MS_REC, nullptr),
                        "mount " + to.string());
}

// The repository's history is shared, not copied.
bool IsHistory(const fs::directory_entry& entry) {
  return entry.path().filename() == ".git" && entry.is_directory() && !entry.is_symlink();
}

}  // namespace

void Invalidation::Apply() const {
  std::error_code absent;
  // The finest clock, so that it is after any time that the kernel has given a file.
  for (const fs::path& path : to_touch)
    fs::last_write_time(path, fs::file_time_type::clock::now(), absent);
  for (const fs::path& path : to_remove) fs::remove(path, absent);
}

TrialTree::TrialTree(const Workplace& place) : place_(place) {
  SetCleanup({});
  auto [ours, theirs] = base::SocketPair();
  link_ = std::move(ours);
  const base::Fd silence = base::MemoryFile();
  std::vector<int> fds = {theirs.get(), silence.get(), silence.get()};
  for (const base::Fd& lock : place.locks) fds.push_back(lock.get());
  cleaner_.emplace(std::vector<std::string>{"/bin/sh", "-c", kCleaner, "sh", scratch_ / ""}, fds,
                   /*orphan_signal=*/0, "/");
}

TrialTree::~TrialTree() {
  link_ = {};
  while (!cleaner_->Poll()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void TrialTree::SetCleanup(const Invalidation& cleanup) const {
  for (const auto& [name, paths] :
       {std::pair("touch", cleanup.to_touch), {"remove", cleanup.to_remove}}) {
    std::string list;
    for (const fs::path& path : paths) list += path.string() + '\0';
    base::WriteFileAtomically(scratch_ / name, list);
  }
}

std::string TrialTree::WhyNotCopied() const {
  const fs::path scratch = fs::canonical(scratch_ / "");
  if (place_.Contains(scratch)) return "TMPDIR is inside the tree";
  struct statvfs disk{};
  if (statvfs(scratch.c_str(), &disk) == 0 && (disk.f_flag & ST_NOEXEC) != 0)
    return "no program can run from TMPDIR";
  const uintmax_t room = std::min(kMostCopiedBytes, fs::space(scratch).available / 2);
  uintmax_t bytes = 0;
  for (const fs::path& tree : place_.trees) {
    std::error_code error;
    fs::recursive_directory_iterator entry(tree, fs::directory_options::skip_permission_denied);
    for (; entry != fs::recursive_directory_iterator(); entry.increment(error)) {
      if (entry.depth() == 0 && IsHistory(*entry)) entry.disable_recursion_pending();
      if (!entry->is_symlink(error) && entry->is_regular_file(error))
        bytes += entry->file_size(error);
      if (bytes > room) return "the tree is too large to copy to TMPDIR";
    }
  }
  return CanEnterMountNamespace() ? "" : "this system allows no mount namespace";
}

std::string TrialTree::EnterCopy(const base::Heartbeat& heartbeat) {
  if (std::string why = WhyNotCopied(); !why.empty()) return why;
  std::vector<fs::path> copies;
  std::vector<fs::path> shared;
  for (const fs::path& tree : place_.trees) {
    const fs::path& copy = copies.emplace_back(scratch_ / std::format("copy-{}", copies.size()));
    base::MakeDirectories(copy);
    std::vector<std::string> argv = {"/usr/bin/env", "cp", "-a", "--reflink=auto", "-t", copy};
    for (const fs::directory_entry& entry : fs::directory_iterator(tree)) {
      if (!IsHistory(entry)) argv.push_back(entry.path());
      if (IsHistory(entry)) shared.push_back(entry.path());
    }
    const base::RunResult copied =
        base::RunProcess(argv, {.timeout = base::Seconds::max(), .heartbeat = heartbeat});
    if (!copied.status.ok()) return "the tree cannot be copied: " + base::FirstError(copied.err);
  }
  if (place_.Contains(place_.work)) shared.push_back(place_.work);
  const fs::path here = fs::current_path();
  if (!EnterMountNamespace()) base::CheckSystemCall(-1, "make a mount namespace");
  // What is shared is mounted at its own path alone. Below the scratch directory, it would be
  // removed along with that.
  std::vector<base::Fd> originals;
  originals.reserve(shared.size());
  for (const fs::path& path : shared)
    originals.emplace_back(open(path.c_str(), O_PATH | O_CLOEXEC));
  for (size_t i = 0; i < copies.size(); ++i) Bind(copies[i], place_.trees[i]);
  for (size_t i = 0; i < shared.size(); ++i) {
    base::MakeDirectories(shared[i]);
    Bind(std::format("/proc/self/fd/{}", originals[i].get()), shared[i]);
  }
  is_in_copy_ = true;
  fs::current_path(here);
  return "";
}

void TrialTree::LeaveCopy() {
  if (!std::exchange(is_in_copy_, false)) return;
  const fs::path here = fs::current_path();
  for (const fs::path& tree : place_.trees)
    base::CheckSystemCall(umount2(tree.c_str(), MNT_DETACH), "unmount " + tree.string());
  fs::current_path(here);
}

}  // namespace passgym::driver
