#include "base/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <format>
#include <random>
#include <tuple>

#include "base/errors.h"
#include "base/text.h"

namespace passgym::base {
namespace {

namespace fs = std::filesystem;

bool WriteAll(const Fd& file, std::string_view content) {
  for (size_t done = 0; done < content.size();) {
    const ssize_t written =
        pwrite(file.get(), content.data() + done, content.size() - done, static_cast<off_t>(done));
    if (written < 0) return false;
    done += written;
  }
  return true;
}

[[noreturn]] void RefuseFile(const fs::path& path, std::string_view verb, int error) {
  const std::string message =
      std::format("{}: cannot {}: {}", path.string(), verb, std::strerror(error));
  if (error == ENOSPC || error == EDQUOT || error == EIO) throw Error(message);
  throw InputError(message);
}

[[noreturn]] void GiveUpWriting(const fs::path& partial, const fs::path& path) {
  const int error = errno;
  unlink(partial.c_str());
  RefuseFile(path, "write", error);
}

// With the owner too, where that is allowed.
void TakeModeOf(const fs::path& old_file, const Fd& file) {
  struct stat status{};
  if (file.get() < 0 || stat(old_file.c_str(), &status) < 0) return;
  std::ignore = fchown(file.get(), status.st_uid, status.st_gid);
  fchmod(file.get(), status.st_mode & ALLPERMS);
}

}  // namespace

Fd::~Fd() {
  if (fd_ >= 0) close(fd_);
}

int CheckSystemCall(int result, std::string_view what) {
  if (result < 0) throw Error(std::format("{}: {}", what, std::strerror(errno)));
  return result;
}

std::pair<Fd, Fd> SocketPair() {
  std::array<int, 2> ends{};
  CheckSystemCall(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  return {Fd(ends[0]), Fd(ends[1])};
}

Fd MemoryFile(std::string_view content) {
  Fd file(CheckSystemCall(memfd_create("passgym", MFD_CLOEXEC), "memfd_create"));
  if (!WriteAll(file, content)) CheckSystemCall(-1, "write to memory");
  return file;
}

size_t SizeOf(const Fd& file) {
  struct stat status{};
  CheckSystemCall(fstat(file.get(), &status), "fstat");
  return status.st_size;
}

std::string ReadAll(const Fd& file) {
  std::string content(SizeOf(file), '\0');
  const ssize_t count = pread(file.get(), content.data(), content.size(), 0);
  content.resize(CheckSystemCall(static_cast<int>(count), "read"));
  return content;
}

std::string ReadFile(const fs::path& path, size_t max_bytes) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) < 0) RefuseFile(path, "read", errno);
  if (!S_ISREG(status.st_mode)) throw InputError(path.string() + ": not a regular file");
  if (std::cmp_greater(status.st_size, max_bytes)) {
    throw InputError(
        std::format("{}: larger than the limit of {} MiB", path.string(), max_bytes >> 20));
  }
  return ReadAll(file);
}

TempDir::TempDir() {
  std::error_code error;
  std::string pattern = fs::temp_directory_path(error) / "passgym-XXXXXX";
  if (error) throw Error("cannot use TMPDIR for temporary files: " + error.message());
  CheckSystemCall(mkdtemp(pattern.data()) != nullptr ? 0 : -1, "create " + pattern);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempDir::Write(const std::string& name, std::string_view content) const {
  const fs::path path = path_ / name;
  MakeDirectories(path.parent_path());
  const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.get() < 0 || !WriteAll(file, content)) CheckSystemCall(-1, "write " + path.string());
  return path;
}

StagedDirectory::StagedDirectory(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  if (fs::exists(path_, error)) fs::remove_all(path_, error);
  if (!error) fs::create_directories(path_, error);
  if (error) RefuseFile(path_.parent_path(), "write", error.value());
}

StagedDirectory::~StagedDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void StagedDirectory::Write(const fs::path& name, std::string_view content) const {
  MakeDirectories((path_ / name).parent_path());
  WriteFileAtomically(path_ / name, content);
}

void StagedDirectory::PublishAs(const fs::path& target) const {
  if (rename(path_.c_str(), target.c_str()) < 0) RefuseFile(target, "write", errno);
}

Stamp StampOf(const std::vector<std::string>& files) {
  Stamp stamp;
  for (const std::string& file : files) {
    struct stat status{};
    if (stat(file.c_str(), &status) < 0) return {.latest_change = std::chrono::nanoseconds::max()};
    const auto changed = std::chrono::seconds(status.st_ctim.tv_sec) +
                         std::chrono::nanoseconds(status.st_ctim.tv_nsec);
    const std::array<int64_t, 3> facts = {static_cast<int64_t>(status.st_ino), status.st_size,
                                          changed.count()};
    stamp.digest = stamp.digest.Then({reinterpret_cast<const char*>(facts.data()), sizeof facts});
    stamp.latest_change = std::max(stamp.latest_change, changed);
  }
  return stamp;
}

fs::path Destination(const fs::path& path) {
  constexpr int kMostLinks = 40;
  fs::path destination = fs::absolute(path);
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code error;
    destination = fs::weakly_canonical(destination, error);
    if (error) RefuseFile(path, "write", error.value());
    if (!fs::is_symlink(destination, error)) return destination;
    destination = destination.parent_path() / fs::read_symlink(destination);  // It dangles.
  }
  RefuseFile(path, "write", ELOOP);
}

// Not by the thread's number, which another container on the same volume may have too.
fs::path ScratchBeside(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / std::format(".passgym-{:08x}{:08x}.partial", random(), random());
}

void MakeDirectories(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) RefuseFile(path, "create", error.value());
}

std::string ExtensionOf(const fs::path& path) { return Lowercase(path.extension().string()); }

void CheckWritable(const fs::path& path, const std::vector<std::string>& inputs) {
  constexpr auto kSourceExtensions = std::to_array<std::string_view>(
      {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".ll", ".bc", ".toml", ".policy", ".db"});
  const fs::path destination = Destination(path);
  if (access((destination.parent_path() / "").c_str(), W_OK) < 0) RefuseFile(path, "write", errno);
  struct stat status{};
  if (stat(destination.c_str(), &status) < 0) return;
  if (S_ISDIR(status.st_mode)) RefuseFile(path, "write", EISDIR);
  if (!S_ISREG(status.st_mode)) throw InputError(path.string() + ": not a regular file");
  // A rename would get past both, and root gets past access().
  if ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 ||
      access(destination.c_str(), W_OK) < 0)
    throw InputError(path.string() + ": cannot write: it is read-only");
  const auto is_destination = [&](const std::string& input) {
    std::error_code absent;
    return fs::equivalent(destination, input, absent);
  };
  const std::string extension = ExtensionOf(destination);
  if (std::ranges::any_of(inputs, is_destination) ||
      (extension != ExtensionOf(path) && std::ranges::count(kSourceExtensions, extension) > 0)) {
    throw InputError(std::format("{}: the output would replace the program or another input, {}",
                                 path.string(), destination.string()));
  }
}

void PublishFile(const fs::path& partial, const fs::path& path) {
  const fs::path destination = Destination(path);
  const Fd file(open(partial.c_str(), O_RDONLY | O_CLOEXEC));
  TakeModeOf(destination, file);
  if (fsync(file.get()) < 0 || rename(partial.c_str(), destination.c_str()) < 0)
    GiveUpWriting(partial, path);
}

void WriteFileAtomically(const fs::path& path, std::string_view content) {
  CheckWritable(path);
  const fs::path destination = Destination(path);
  const fs::path partial = ScratchBeside(destination);
  const Fd file(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  TakeModeOf(destination, file);  // Before the content, which may be private.
  if (file.get() < 0 || !WriteAll(file, content)) GiveUpWriting(partial, path);
  PublishFile(partial, path);
}

std::vector<fs::path> FilesBelow(const fs::path& directory) {
  std::vector<fs::path> files;
  std::error_code error;
  fs::recursive_directory_iterator entry(directory, fs::directory_options::skip_permission_denied);
  for (; entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (entry->path().filename().native().starts_with('.')) entry.disable_recursion_pending();
    if (entry->is_regular_file(error)) files.push_back(entry->path());
  }
  return files;
}

bool IsInside(const fs::path& path, const fs::path& directory) {
  const fs::path relative = path.lexically_relative(directory);
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace passgym::base
