#include "service/runner/call_data.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>

#include "service/api/failure.h"
#include "service/runner/scalars.h"

namespace passgym::service {
namespace {

constexpr size_t kAlignment = 64;
constexpr size_t kShifts = 4096;  // Processors compare addresses modulo this.
constexpr size_t kFaultingBytes = 16 << 20;
constexpr uint64_t kTiedValues = 8;

template <typename Number>
void Fill(std::string& bytes, double low, double high, bool has_ties, base::Rng rng) {
  const auto first = static_cast<__int128_t>(std::is_integral_v<Number> ? low : 0);
  const __uint128_t count =
      static_cast<__int128_t>(std::is_integral_v<Number> ? high : 0) - first + 1;
  for (size_t at = 0; at < bytes.size(); at += sizeof(Number)) {
    const uint64_t bits = rng.Next();
    Number value{};
    if (has_ties) {
      const double place = static_cast<double>(bits % kTiedValues) / (kTiedValues - 1);
      value = static_cast<Number>(std::lerp(low, high, place));
    } else if constexpr (std::is_floating_point_v<Number>) {
      value = static_cast<Number>(std::lerp(low, high, static_cast<double>(bits >> 11) * 0x1p-53));
    } else {
      value = static_cast<Number>(first + static_cast<__int128_t>(bits * count >> 64));
    }
    std::memcpy(&bytes[at], &value, sizeof value);
  }
}

std::string StartingContent(const Argument& buffer, size_t position, const KernelTrial& trial) {
  const auto size = static_cast<size_t>(buffer.Bytes(trial.values));
  if (buffer.content) return buffer.content->substr(0, size);
  std::string bytes(size, '\0');
  WithType(buffer.type, [&]<typename Number>(Number /*zero*/) {
    Fill<Number>(bytes, buffer.low.Evaluate(trial.values), buffer.high.Evaluate(trial.values),
                 trial.has_ties, base::Rng(base::Rng(trial.seed << 16 | position).Next()));
  });
  return bytes;
}

}  // namespace

char* CallData::Buffer::Room() const { return mapping.data() + kFaultingBytes; }

// Harmless as a float and far off as an index. A copy from one margin to another shows.
char CallData::Buffer::Margin() const { return static_cast<char>(0x30 + position % 16); }

CallData::CallData(const KernelCall& call, const KernelTrial& trial)
    : call_(call), trial_(trial), slots_(call.arguments.size() + 1) {
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const Argument& argument = call.arguments[i];
    if (argument.IsScalar()) {
      WithType(argument.type, [&]<typename Number>(Number /*zero*/) {
        const auto value = static_cast<Number>(trial.values.at(argument.name));
        std::memcpy(&slots_[i], &value, sizeof value);
      });
    } else if (argument.IsBuffer()) {
      std::string start = StartingContent(argument, i, trial);
      const size_t room = WholePages(start.size() + kShifts + kAlignment);
      const size_t offset = room - RoundUp(start.size(), kAlignment);
      Mapping mapping(room + 2 * kFaultingBytes, PROT_NONE);
      mapping.Protect(kFaultingBytes, room, PROT_READ | PROT_WRITE);
      buffers_.push_back({i, std::move(start), std::move(mapping), room, offset});
    }
  }
}

std::vector<CallData::Result> CallData::View() const {
  std::vector<Result> results;
  for (const Buffer& buffer : buffers_) {
    const Argument& argument = call_.arguments[buffer.position];
    results.push_back({argument.name, argument.type, {buffer.Data(), buffer.start.size()}});
  }
  if (call_.returns) {
    const auto* slot = reinterpret_cast<const char*>(&slots_.back());
    results.push_back({"", *call_.returns, {slot, slot + TraitsOf(*call_.returns).bytes}});
  }
  return results;
}

void CallData::Reset() {
  for (const Buffer& buffer : buffers_) {
    std::fill(buffer.Room(), buffer.Data(), buffer.Margin());
    std::fill(std::ranges::copy(buffer.start, buffer.Data()).out, buffer.Room() + buffer.room,
              buffer.Margin());
    slots_[buffer.position] = reinterpret_cast<uint64_t>(buffer.Data());
  }
  if (trial_.overlap) slots_[trial_.overlap->second] = slots_[trial_.overlap->first];
  slots_.back() = 0;
}

void CallData::Move(base::Rng& rng) {
  for (Buffer& buffer : buffers_)
    buffer.offset = kAlignment * (1 + rng.Below(kShifts / kAlignment));
  Reset();
}

void CallData::MoveToEdge(bool is_end) {
  for (Buffer& buffer : buffers_) buffer.offset = is_end ? buffer.room - buffer.start.size() : 0;
}

std::string_view CallData::BufferNear(const void* address) const {
  for (const Buffer& buffer : buffers_) {
    if (address >= buffer.mapping.data() &&
        address < buffer.Room() + buffer.room + kFaultingBytes) {
      return call_.arguments[buffer.position].name;
    }
  }
  return "";
}

void CallData::NoteChanges() {
  for (Buffer& buffer : buffers_) {
    const std::string_view now(buffer.Data(), buffer.start.size());
    const auto first = std::ranges::mismatch(buffer.start, now).in1;
    const auto last =
        std::mismatch(buffer.start.rbegin(), std::make_reverse_iterator(first), now.rbegin())
            .first.base();
    buffer.written = {first, last};
  }
}

void CallData::Restore() {
  for (const Buffer& buffer : buffers_) {
    if (buffer.written.empty()) continue;
    std::ranges::copy(buffer.written,
                      buffer.Data() + (buffer.written.data() - buffer.start.data()));
  }
}

bool CallData::Scramble() {
  KernelTrial other = trial_;
  ++other.seed;
  return std::ranges::all_of(buffers_, [&](const Buffer& buffer) {
    if (buffer.written.empty()) return true;
    const std::string content =
        StartingContent(call_.arguments[buffer.position], buffer.position, other);
    std::ranges::copy(content, buffer.Data());
    return content != buffer.start;
  });
}

void CallData::CheckMargins() const {
  for (const Buffer& buffer : buffers_) {
    const auto is_intact = [&](const char* from, const char* to) {
      return std::count(from, to, buffer.Margin()) == to - from;
    };
    if (is_intact(buffer.Room(), buffer.Data()) &&
        is_intact(buffer.Data() + buffer.start.size(), buffer.Room() + buffer.room)) {
      continue;
    }
    throw CompilerFailure(
        {Failure::Kind::kWrongOutput, "a write outside " + call_.arguments[buffer.position].name});
  }
}

}  // namespace passgym::service
