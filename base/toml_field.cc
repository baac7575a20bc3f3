#include "base/toml_field.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "base/toml_library.h"

namespace passgym::base {
namespace {

std::string_view TypeOf(const toml::node& node) {
  if (node.is_table()) return "a table";
  if (node.is_array()) return "a list";
  if (node.is_string()) return "a string";
  if (node.is_integer()) return "a whole number";
  if (node.is_floating_point()) return "a floating-point number";
  if (node.is_boolean()) return "true or false";
  return "a date or time";
}

// The parser recurses once for each part of a dotted key, and has no limit of its own.
void CheckKeyDepth(std::string_view text, const std::filesystem::path& path) {
  constexpr int kMostDots = 2000;
  int line = 1;
  int dots = 0;
  for (const char c : text) {
    line += static_cast<int>(c == '\n');
    dots = c == '\n' || c == ',' ? 0 : dots + static_cast<int>(c == '.');
    if (dots > kMostDots) {
      throw InputError(
          std::format("{}:{}: a key or value has over {} dots", path.string(), line, kMostDots));
    }
  }
}

}  // namespace

TomlField::TomlField(std::shared_ptr<const toml::node> node, std::filesystem::path file,
                     std::string key)
    : node_(std::move(node)), file_(std::move(file)), key_(std::move(key)) {}

TomlField TomlField::Read(const std::filesystem::path& path, size_t max_bytes) {
  return Parse(ReadFile(path, max_bytes), path);
}

TomlField TomlField::Parse(std::string_view text, const std::filesystem::path& path) {
  CheckKeyDepth(text, path);
  try {
    return {std::make_shared<toml::table>(toml::parse(text)), path, ""};
  } catch (const toml::parse_error& error) {
    throw InputError(std::format("{}:{}: not valid TOML: {}", path.string(),
                                 error.source().begin.line, error.description()));
  }
}

bool TomlField::IsText() const { return node_->is_string(); }
bool TomlField::IsWhole() const { return node_->is_integer(); }
bool TomlField::IsList() const { return node_->is_array(); }

std::string TomlField::Text() const {
  Expect(IsText(), "a string");
  std::string text = node_->as_string()->get();
  // It would end a path or an argument early.
  if (text.find('\0') != std::string::npos) Refuse("has a null character");
  return text;
}

int64_t TomlField::Whole() const {
  Expect(IsWhole(), "a whole number");
  return node_->as_integer()->get();
}

double TomlField::Number() const {
  if (IsWhole()) return static_cast<double>(Whole());
  Expect(node_->is_floating_point(), "a number");
  const double number = node_->as_floating_point()->get();
  if (!std::isfinite(number)) Refuse("must be finite");
  return number;
}

bool TomlField::Bool() const {
  Expect(node_->is_boolean(), "true or false");
  return node_->as_boolean()->get();
}

std::vector<TomlField> TomlField::Items(size_t max_count) const {
  if (!IsList()) return {*this};
  const toml::array& list = *node_->as_array();
  if (list.size() > max_count) {
    Refuse(std::format("has {} items, over the limit of {}", list.size(), max_count));
  }
  std::vector<TomlField> items;
  for (const toml::node& item : list) {
    items.push_back(Child(item, std::format("{}[{}]", key_, items.size())));
  }
  return items;
}

std::optional<TomlField> TomlField::Find(std::string_view key) const {
  Expect(node_->is_table(), "a table");
  const toml::node* member = node_->as_table()->get(key);
  return member == nullptr ? std::nullopt : std::optional(Child(*member, KeyOf(key)));
}

TomlField TomlField::Require(std::string_view key) const {
  if (std::optional<TomlField> member = Find(key)) return *std::move(member);
  Child(*node_, KeyOf(key)).Refuse("missing");
}

std::vector<TomlField> TomlField::ItemsOf(std::string_view key, size_t max_count) const {
  const std::optional<TomlField> member = Find(key);
  return member ? member->Items(max_count) : std::vector<TomlField>();
}

std::vector<std::string> TomlField::Keys() const {
  Expect(node_->is_table(), "a table");
  std::vector<std::string> keys;
  for (const auto& [key, value] : *node_->as_table()) keys.emplace_back(key.str());
  return keys;
}

void TomlField::AllowOnly(const std::vector<std::string>& keys) const {
  Expect(node_->is_table(), "a table");
  for (const auto& [key, member] : *node_->as_table()) {
    if (std::ranges::count(keys, key.str()) > 0) continue;
    Child(member, KeyOf(key))
        .Refuse(keys.empty() ? "unknown key; none belongs here"
                             : "unknown key; choose from " + Join(keys, ", "));
  }
}

std::filesystem::path TomlField::Path() const {
  const std::string text = Text();
  if (text.empty()) Refuse("the path is empty");
  return file_.parent_path() / text;
}

std::string TomlField::FileContent(size_t max_bytes) const {
  const std::filesystem::path path = Path();
  return Blame([&] { return ReadFile(path, max_bytes); });
}

void TomlField::CheckFormatVersion(int newest) const {
  const std::optional<TomlField> field = Find("format_version");
  if (!field) return;
  const int64_t version = field->Whole();
  if (version > newest) {
    field->Refuse(std::format("version {} needs a newer passgym; this one reads version {}",
                              version, newest));
  }
  if (version < 1) field->Refuse("versions start at 1");
}

int TomlField::Line() const {
  return std::max(static_cast<int>(node_->source().begin.line), 1);  // 0 if it is empty.
}

void TomlField::Refuse(std::string_view why) const {
  throw InputError(std::format("{}:{}: {}: {}", file_.string(), Line(), key_, why));
}

TomlField TomlField::Child(const toml::node& node, std::string key) const {
  return {{node_, &node}, file_, std::move(key)};
}

std::string TomlField::KeyOf(std::string_view member) const {
  return std::format("{}{}{}", key_, key_.empty() ? "" : ".", member);
}

void TomlField::Expect(bool holds, std::string_view type) const {
  if (!holds) Refuse(std::format("must be {}, not {}", type, TypeOf(*node_)));
}

}  // namespace passgym::base
