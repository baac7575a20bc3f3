#include "service/api/kernel_call.h"

#include <cmath>
#include <format>

#include "base/text.h"

namespace passgym::service {
namespace {

// Values travel as doubles, which hold whole numbers exactly up to here.
constexpr double kLargestExact = 0x1p53;

double BytesOf(const Argument& buffer, const Case& values) {
  double bytes = TraitsOf(buffer.type).bytes;
  for (const Formula& extent : buffer.shape) bytes *= extent.Evaluate(values);
  return bytes;
}

bool Fits(double value, ScalarType type) {
  const ScalarTraits& traits = TraitsOf(type);
  if (traits.is_float) {
    return std::isfinite(traits.bytes == 4 ? static_cast<float>(value) : value);
  }
  const double end = std::exp2(8 * traits.bytes - static_cast<int>(traits.is_signed));
  return value == std::trunc(value) && value < end && value >= (traits.is_signed ? -end : 0);
}

std::string BufferObjection(const Argument& buffer, const Case& values) {
  for (const Formula& extent : buffer.shape) {
    const double length = extent.Evaluate(values);
    if (length < 0 || !Fits(length, ScalarType::kI64)) {
      return std::format("the extent {} of {} comes to {}", extent.text(), buffer.name, length);
    }
  }
  if (buffer.content) {
    const double bytes = BytesOf(buffer, values);
    if (bytes <= static_cast<double>(buffer.content->size())) return "";
    return std::format("{} takes {} bytes, but its file has {}", buffer.name, bytes,
                       buffer.content->size());
  }
  const double low = buffer.low.Evaluate(values);
  const double high = buffer.high.Evaluate(values);
  if (low <= high && Fits(low, buffer.type) && Fits(high, buffer.type)) return "";
  return std::format("the range of {} comes to [{}, {}], which is not a range of {}", buffer.name,
                     low, high, TraitsOf(buffer.type).name);
}

}  // namespace

int64_t Argument::Bytes(const Case& values) const {
  return static_cast<int64_t>(BytesOf(*this, values));
}

std::string KernelCall::Objection(const Case& values) const {
  for (const Argument& argument : arguments) {
    if (!argument.IsScalar()) continue;
    const double value = values.at(argument.name);
    if (!Fits(value, argument.type)) {
      return std::format("{} = {} is not a value of {}", argument.name, value,
                         TraitsOf(argument.type).name);
    }
    if (argument.IsInteger() && std::abs(value) >= kLargestExact) {
      return argument.name + " is past the limit of 2^53 for whole numbers";
    }
  }
  double total = 0;
  for (const Argument& argument : arguments) {
    if (!argument.IsBuffer()) continue;
    if (std::string why = BufferObjection(argument, values); !why.empty()) return why;
    total += BytesOf(argument, values);
  }
  if (total <= kMaxCallBytes) return "";
  return std::format("the buffers take {:.0f} MiB, over the limit of {} MiB",
                     std::ceil(total / 0x1p20), kMaxCallBytes >> 20);
}

std::string KernelCall::Describe(const Case& values) const {
  std::vector<std::string> parts;
  for (const Argument& argument : arguments) {
    if (!argument.IsScalar()) continue;
    const double value = values.at(argument.name);
    parts.push_back(argument.IsInteger() ? std::format("{}={:.0f}", argument.name, value)
                                         : std::format("{}={}", argument.name, value));
  }
  return parts.empty() ? entry + "()" : base::Join(parts, " ");
}

}  // namespace passgym::service
