#include "service/api/failure.h"

#include <array>
#include <format>
#include <utility>

namespace passgym::service {

std::string_view Failure::KindName() const {
  constexpr std::array kNames = {"crash",        "fatal_error", "timeout",      "memory_limit",
                                 "growth_limit", "invalid_ir",  "wrong_output", "contract"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string Failure::Summary() const {
  return std::format("{}{}: {}", KindName(), step.empty() ? "" : std::format(" in {:.200}", step),
                     message);
}

CompilerFailure::CompilerFailure(Failure failure)
    : base::Error(failure.Summary() +
                  (failure.reproducer.empty() ? "" : "\nTo reproduce:\n" + failure.reproducer)),
      failure_(std::move(failure)) {}

}  // namespace passgym::service
