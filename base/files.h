#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/digest.h"

namespace passgym::base {

// An owned file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  int get() const { return fd_; }

 private:
  int fd_ = -1;
};

// Returns `result`, or throws an Error with errno's text if it is negative.
int CheckSystemCall(int result, std::string_view what);

// Two connected ends.
std::pair<Fd, Fd> SocketPair();

// A file without a name that lives in memory, positioned at its start.
Fd MemoryFile(std::string_view content = {});

size_t SizeOf(const Fd& file);

// The whole content of a seekable file.
std::string ReadAll(const Fd& file);

// Throws InputError unless `path` is a readable regular file of at most `max_bytes`.
std::string ReadFile(const std::filesystem::path& path, size_t max_bytes);

// A new directory, removed with its content.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  // Creates the directories in `name` too, and returns the file's path.
  std::filesystem::path Write(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

// An empty directory that replaces whatever was at `path`, and is removed unless it is published.
class StagedDirectory {
 public:
  explicit StagedDirectory(std::filesystem::path path);
  StagedDirectory(const StagedDirectory&) = delete;
  StagedDirectory& operator=(const StagedDirectory&) = delete;
  ~StagedDirectory();

  const std::filesystem::path& path() const { return path_; }
  void Write(const std::filesystem::path& name, std::string_view content) const;
  void PublishAs(const std::filesystem::path& target) const;

 private:
  std::filesystem::path path_;
};

struct Stamp {
  Digest digest;  // Of the files' identities, sizes and times.
  std::chrono::nanoseconds
      latest_change{};  // Since the epoch; the largest value if one is missing.
};

Stamp StampOf(const std::vector<std::string>& files);

// With links followed, even one that dangles. It is what a writer should replace.
std::filesystem::path Destination(const std::filesystem::path& path);

// A hidden name beside `path` that no other writer has.
std::filesystem::path ScratchBeside(const std::filesystem::path& path);

void MakeDirectories(const std::filesystem::path& path);

// Such as ".c", in lower case.
std::string ExtensionOf(const std::filesystem::path& path);

// Throws InputError if WriteFileAtomically would plainly fail, so that long work need not start. It
// also refuses one of the `inputs` under any name, and a link to a source of another kind.
void CheckWritable(const std::filesystem::path& path, const std::vector<std::string>& inputs = {});

// Leaves either the old file or the whole new one, with the old one's mode. It follows a link, and
// refuses a file that is read-only. Throws InputError, or Error if the disk is at fault, as do the
// others here that write.
void WriteFileAtomically(const std::filesystem::path& path, std::string_view content);

// Puts a finished file in the place of `path`, once it is on the disk.
void PublishFile(const std::filesystem::path& partial, const std::filesystem::path& path);

// All but those in hidden directories, and those that cannot be listed.
std::vector<std::filesystem::path> FilesBelow(const std::filesystem::path& directory);

// By their names alone, which must be absolute. A directory is inside itself.
bool IsInside(const std::filesystem::path& path, const std::filesystem::path& directory);

}  // namespace passgym::base
