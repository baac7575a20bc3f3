#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "service/support/digest.h"

namespace passgym {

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

struct Stamp {
  Digest digest;  // Of the files' identities, sizes and times.
  std::chrono::nanoseconds
      latest_change{};  // Since the epoch; the largest value if one is missing.
};

Stamp StampOf(const std::vector<std::string>& files);

// Throws InputError if WriteFileAtomically would plainly fail, so that long work need not start.
void CheckWritable(const std::filesystem::path& path);

// Leaves either the old file or the whole new one. Throws InputError.
void WriteFileAtomically(const std::filesystem::path& path, std::string_view content);

}  // namespace passgym
