// Stock LLVM tools, which are the tests' oracles, and scratch files for them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace passgym::test {

// A new directory, removed with its content.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  std::filesystem::path Write(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

// The path of a program of the toolchain, such as "opt".
std::string Tool(const std::string& name);

// The path of a file under tests/data.
std::string DataFile(const std::string& name);

std::string Read(const std::filesystem::path& path);

// Returns standard output. Throws, with standard error, unless the exit status is 0.
std::string MustRun(const std::vector<std::string>& argv, std::string_view input = {});

}  // namespace passgym::test
