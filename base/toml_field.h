// A value in a TOML file that knows where it stands, so that any complaint about it is an
// InputError of the form "FILE:LINE: KEY: what is wrong".
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.h"

namespace toml {
inline namespace v3 {
class node;  // NOLINT(readability-identifier-naming)
}
}  // namespace toml

namespace passgym::base {

// Each accessor refuses a value of another type.
class TomlField {
 public:
  // The file's top-level table.
  static TomlField Read(const std::filesystem::path& path, size_t max_bytes);
  static TomlField Parse(std::string_view text, const std::filesystem::path& path);

  bool IsText() const;
  bool IsWhole() const;
  bool IsList() const;

  std::string Text() const;
  int64_t Whole() const;
  double Number() const;  // Finite.
  bool Bool() const;

  // Anything but a list counts as a list of one.
  std::vector<TomlField> Items(size_t max_count = SIZE_MAX) const;

  // Of a table.
  std::optional<TomlField> Find(std::string_view key) const;
  TomlField Require(std::string_view key) const;
  std::vector<TomlField> ItemsOf(std::string_view key, size_t max_count = SIZE_MAX) const;
  std::vector<std::string> Keys() const;
  void AllowOnly(const std::vector<std::string>& keys) const;

  // A path that the file gives from its own directory, as seen from the current one.
  std::filesystem::path Path() const;
  std::string FileContent(size_t max_bytes) const;

  // Refuses a `format_version` after `newest`. Call it first, since a newer version may have keys
  // that this one does not know.
  void CheckFormatVersion(int newest) const;

  const std::string& key() const { return key_; }
  int Line() const;

  [[noreturn]] void Refuse(std::string_view why) const;

  // Calls `function`, and lays an InputError that it throws to this field.
  template <typename Function>
  auto Blame(const Function& function) const {
    try {
      return function();
    } catch (const InputError& error) {
      Refuse(error.what());
    }
  }

 private:
  TomlField(std::shared_ptr<const toml::node> node, std::filesystem::path file, std::string key);

  TomlField Child(const toml::node& node, std::string key) const;
  std::string KeyOf(std::string_view member) const;
  void Expect(bool holds, std::string_view type) const;

  std::shared_ptr<const toml::node> node_;  // Keeps the whole document alive.
  std::filesystem::path file_;
  std::string key_;  // Such as kernel.args[2].type.
};

}  // namespace passgym::base
