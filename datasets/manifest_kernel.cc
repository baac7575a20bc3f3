#include "datasets/manifest_kernel.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <utility>

#include "base/text.h"
#include "datasets/manifest_limits.h"

namespace passgym::datasets {
namespace {

constexpr size_t kMaxArguments = 127;  // What C promises.
constexpr double kDefaultIntegerHigh = 100;
constexpr std::string_view kNumPyMagic = "\x93NUMPY";

bool IsIdentifier(const std::string& name) {
  const auto is_part = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, is_part);
}

service::ScalarType ReadType(const base::TomlField& field) {
  const std::string name = field.Text();
  return field.Blame([&] { return base::FindByName(service::kScalarTypes, name, "type").type; });
}

void Forbid(const base::TomlField& table, const std::vector<std::string>& keys,
            std::string_view why) {
  for (const std::string& key : keys) {
    if (const auto field = table.Find(key)) field->Refuse(why);
  }
}

double ReadValue(const base::TomlField& field, const service::Argument& scalar) {
  const double value = field.Number();
  const std::string why =
      service::KernelCall{.arguments = {scalar}}.Objection({{scalar.name, value}});
  if (!why.empty()) field.Refuse(why);
  return value;
}

// All but a buffer's shape and data, whose formulas may name later arguments.
service::Argument Declare(const base::TomlField& table) {
  table.AllowOnly({"name", "type", "shape", "output", "range", "file", "null", "value"});
  const base::TomlField name = table.Require("name");
  service::Argument argument{.name = name.Text()};
  if (!IsIdentifier(argument.name)) {
    name.Refuse(std::format("'{}' is not a C identifier", argument.name));
  }
  const std::optional<base::TomlField> type = table.Find("type");
  const std::optional<base::TomlField> null = table.Find("null");
  const bool null_type = type && base::Lowercase(type->Text()) == "null";
  argument.null = null ? null->Bool() : null_type;
  if (null_type && !argument.null) null->Refuse("is false, but the type is null");
  if (!argument.null || (type && !null_type)) argument.type = ReadType(table.Require("type"));

  const std::optional<base::TomlField> output = table.Find("output");
  argument.output = output && output->Bool();
  if (argument.null) {
    constexpr std::string_view kWhy = "does not apply to a null pointer";
    if (argument.output) output->Refuse(kWhy);
    Forbid(table, {"shape", "range", "file", "value"}, kWhy);
  } else if (table.Find("shape")) {
    Forbid(table, {"value"}, "applies only to a scalar; a buffer takes a range or a file");
  } else {
    constexpr std::string_view kWhy = "applies only to a buffer, and this argument has no shape";
    if (argument.output) output->Refuse(kWhy);
    Forbid(table, {"range", "file"}, kWhy);
  }
  return argument;
}

// `what` says which arguments `names` has.
service::Formula ReadFormula(const base::TomlField& field, const std::vector<std::string>& names,
                             std::string_view what) {
  const std::string text = field.Text();
  service::Formula formula = field.Blame([&] { return service::Formula(text); });
  for (const std::string& name : formula.names()) {
    if (std::ranges::count(names, name) > 0) continue;
    field.Refuse(
        std::format("'{}' is not {} argument; {}", name, what,
                    names.empty() ? "there is none" : "choose from " + base::Join(names, ", ")));
  }
  return formula;
}

class KernelReader {
 public:
  service::KernelCall Read(const base::TomlField& table) && {
    table.AllowOnly({"entry", "args", "returns", "cases", "check_cases", "link_flags"});
    const base::TomlField entry = table.Require("entry");
    call_.entry = entry.Text();
    if (base::Trim(call_.entry).empty()) entry.Refuse("needs a function's name");
    ReadArguments(table.ItemsOf("args", kMaxArguments));
    const std::optional<base::TomlField> returns = table.Find("returns");
    if (returns && base::Lowercase(returns->Text()) != "void") call_.returns = ReadType(*returns);
    if (!call_.returns && std::ranges::none_of(call_.arguments, &service::Argument::output)) {
      table.Refuse("nothing to compare: give a buffer `output = true`, or give `returns`");
    }
    for (const base::TomlField& field : table.ItemsOf("cases", kMaxManifestCases)) {
      call_.cases.push_back(ReadCase(field));
    }
    if (call_.cases.empty()) call_.cases.push_back(Checked(defaults_, table));
    for (const base::TomlField& field : table.ItemsOf("check_cases", kMaxManifestCheckCases)) {
      call_.check_cases.push_back(ReadCase(field));
    }
    return std::move(call_);
  }

 private:
  void ReadArguments(const std::vector<base::TomlField>& tables) {
    for (const base::TomlField& table : tables) {
      service::Argument argument = Declare(table);
      if (std::ranges::count(call_.arguments, argument.name, &service::Argument::name) > 0) {
        table.Require("name").Refuse(std::format("'{}' names two arguments", argument.name));
      }
      if (!argument.null && !table.Find("shape")) {
        scalars_.push_back(argument.name);
        if (argument.IsInteger()) integers_.push_back(argument.name);
        if (const auto value = table.Find("value")) {
          defaults_[argument.name] = ReadValue(*value, argument);
        }
      }
      call_.arguments.push_back(std::move(argument));
    }
    for (size_t i = 0; i < tables.size(); ++i) {
      if (const auto shape = tables[i].Find("shape")) {
        call_.arguments[i].shape = ReadShape(*shape);
        ReadData(tables[i], call_.arguments[i]);
      }
    }
  }

  std::vector<service::Formula> ReadShape(const base::TomlField& list) const {
    std::vector<service::Formula> shape;
    for (const base::TomlField& extent : list.Items()) {
      if (extent.IsText()) {
        shape.push_back(ReadFormula(extent, integers_, "an integer scalar"));
      } else {
        if (extent.Whole() < 0) extent.Refuse("must not be negative");
        shape.emplace_back(extent.Number());
      }
    }
    if (shape.empty()) list.Refuse("is empty; a pointer to one value has the shape [1]");
    return shape;
  }

  service::Formula ReadBound(const base::TomlField& field) const {
    return field.IsText() ? ReadFormula(field, scalars_, "a scalar")
                          : service::Formula(field.Number());
  }

  void ReadData(const base::TomlField& table, service::Argument& buffer) const {
    if (const auto file = table.Find("file")) {
      Forbid(table, {"range"}, "a buffer takes a range or a file, not both");
      buffer.content = file->FileContent(service::kMaxCallBytes);
      if (buffer.content->starts_with(kNumPyMagic)) {
        file->Refuse("is a .npy file, but raw values are needed, as ndarray.tofile writes them");
      }
    } else if (const auto range = table.Find("range")) {
      const std::vector<base::TomlField> bounds = range->Items();
      if (bounds.size() != 2) range->Refuse("must be [low, high]");
      buffer.low = ReadBound(bounds[0]);
      buffer.high = ReadBound(bounds[1]);
    } else if (!service::TraitsOf(buffer.type).is_float) {
      buffer.low = 0;
      buffer.high = kDefaultIntegerHigh;
    }
  }

  service::Case ReadCase(const base::TomlField& table) const {
    table.AllowOnly(scalars_);
    service::Case values = defaults_;
    for (const service::Argument& argument : call_.arguments) {
      if (const auto field = table.Find(argument.name)) {
        values[argument.name] = ReadValue(*field, argument);
      }
    }
    return Checked(std::move(values), table);
  }

  service::Case Checked(service::Case values, const base::TomlField& origin) const {
    for (const std::string& name : scalars_) {
      if (values.contains(name)) continue;
      origin.Refuse(
          std::format("{} has no value; give one in each case, or give it a `value`", name));
    }
    if (const std::string why = call_.Objection(values); !why.empty()) origin.Refuse(why);
    return values;
  }

  service::KernelCall call_;
  std::vector<std::string> scalars_;
  std::vector<std::string> integers_;
  service::Case defaults_;
};

}  // namespace

service::KernelCall ReadKernelCall(const base::TomlField& table) {
  return KernelReader().Read(table);
}

}  // namespace passgym::datasets
