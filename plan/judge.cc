#include "plan/judge.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <memory>
#include <ranges>

namespace passgym::plan {
namespace {

// Of a check whose size is known only at run time, which may stand for any size.
Trait WithAnySize(Trait check) {
  check.detail = check.detail.substr(0, check.detail.rfind(' ')) + " ?";
  return check;
}

bool HasWithAnySize(const Traits& traits, Trait check) {
  check.detail.pop_back();
  const auto next = traits.lower_bound(check);
  return next != traits.end() && next->kind == Trait::Kind::kCheck &&
         next->symbol == check.symbol && next->detail.starts_with(check.detail);
}

std::string Readable(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return demangled != nullptr ? demangled.get() : name;
}

// Inlining leaves other functions of a cycle, so any one of them stands for it.
bool RecursToo(const Trait& cycle, const Traits& reference) {
  return std::ranges::any_of(reference, [&](const Trait& other) {
    if (other.kind != cycle.kind || other.detail != cycle.detail || other.count < cycle.count)
      return false;
    const std::string lines = '\n' + other.symbol + '\n';
    return std::ranges::any_of(std::views::split(cycle.symbol, '\n'), [&](const auto& name) {
      return lines.find('\n' + std::string(name.begin(), name.end()) + '\n') != std::string::npos;
    });
  });
}

// Traits that differ only in their counts are ordered by those.
bool HasAtLeastAsMany(const Traits& traits, const Trait& trait) {
  const auto next = traits.lower_bound(trait);
  return next != traits.end() && next->kind == trait.kind && next->symbol == trait.symbol &&
         next->detail == trait.detail;
}

// For a trait that only the reference has.
bool IsLost(const Trait& trait, const Traits& result) {
  using enum Trait::Kind;
  const bool is_entry = result.contains({kEntry, trait.symbol});
  switch (trait.kind) {
    case kExport:
    case kPlacedData:
    case kPreemptible:
    case kX87Code:
      return true;
    case kMark:
      return result.contains({kFunction, trait.symbol});
    case kCheck:
      // Where a member of the library's is not inlined, its buffer is in the library's own frame.
      if (trait.detail == kStackProtector && result.contains({kImport, kCxxLibrary})) return false;
      return is_entry && !(trait.detail.ends_with('?') ? HasWithAnySize(result, trait)
                                                       : result.contains(WithAnySize(trait)));
    case kOwnAddress:
      return is_entry;
    case kJump:
      return is_entry && !result.contains({kJump, trait.symbol, kThroughPointer});
    default:
      return false;
  }
}

// For a trait that only the result has.
bool IsUnwanted(const Trait& trait, const Traits& reference) {
  using enum Trait::Kind;
  switch (trait.kind) {
    case kExport:
    case kSharedCopy:
    case kPreemptible:
    case kX87Code:
      return true;
    case kImport:  // Its detail is the library that has it, if that is known.
      return trait.detail.empty() || !reference.contains({kImport, trait.detail});
    case kMissedJump:
    case kNearJump:
      return reference.contains({kJump, trait.symbol, trait.detail}) &&
             !HasAtLeastAsMany(reference, trait);
    case kRecursion:
      return !RecursToo(trait, reference);
    case kLeavesSection:
    case kCallsHandler:
      return reference.contains({kEntry, trait.symbol});
    default:
      return false;
  }
}

}  // namespace

std::string Breach::Message() const {
  using enum Trait::Kind;
  const std::string symbol = Readable(trait.symbol.substr(0, trait.symbol.find('\n')));
  const std::string detail = Readable(trait.detail.substr(0, trait.detail.find(" ?")));
  switch (trait.kind) {
    case kExport:
      return std::format("it does not export {} as clang's build does", symbol);
    case kSharedCopy:
      return std::format("it shares a copy of {} with other files, and clang's build does not",
                         symbol);
    case kImport:
      return std::format("it needs {} to link, and clang's build does not", symbol);
    case kPreemptible:
      return std::format("another library's {} would not take its place as in clang's build",
                         symbol);
    case kX87Code:
      return std::format("{} is not clang's own code, so the x87 could round its floats otherwise",
                         symbol);
    case kPlacedData:
      return std::format("{} is gone from the section {}", symbol, detail);
    case kMark:
      return std::format("{} has lost its {}", symbol, detail);
    case kCheck:
      return std::format("{} has lost a hardening check: {}", symbol, detail);
    case kOwnAddress:
      return std::format("{} no longer uses its own address", symbol);
    case kJump:
    case kMissedJump:
    case kNearJump:
      return std::format("{} calls {} where clang's build jumps, so the stack could overflow",
                         symbol, detail);
    case kRecursion:
      return std::format(
          "{} has {} where clang's build has none or fewer, so the stack could overflow", symbol,
          detail);
    case kLeavesSection:
      return std::format("{} leaves its section to call {}", symbol, detail);
    default:
      return std::format("{} calls the interrupt handler {}", symbol, detail);
  }
}

std::vector<Breach> Breaches(const Traits& reference, const Traits& result) {
  std::vector<Breach> breaches;
  for (const Trait& trait : reference) {
    if (!result.contains(trait) && IsLost(trait, result)) breaches.push_back({trait});
  }
  for (const Trait& trait : result) {
    if (!reference.contains(trait) && IsUnwanted(trait, reference)) breaches.push_back({trait});
  }
  return breaches;
}

std::vector<std::string> OutOfLine(const Traits& reference) {
  using enum Trait::Kind;
  std::vector<std::string> names;
  for (const auto& [kind, symbol, detail, count] : reference) {
    if (kind == kSharedCopy || kind == kInlineImport) names.push_back(symbol);
  }
  return names;
}

}  // namespace passgym::plan
