// Something a pass or a module did. Environments and searches turn it into a value and go on.
#pragma once

#include <string>
#include <string_view>

#include "base/errors.h"

namespace passgym::service {

struct Failure {
  // The numbers travel in the protocol.
  enum class Kind {
    kCrash,
    kFatalError,
    kTimeout,
    kMemoryLimit,
    kGrowthLimit,
    kInvalidIr,
    kWrongOutput,
    kBreach  // Of the contract.
  };

  Kind kind = Kind::kCrash;
  std::string message;
  std::string step;        // Empty if the failure came while measuring, observing or running.
  std::string reproducer;  // A shell command that does the same with stock tools.

  // Of time or memory, which depend on what else is going on.
  bool IsOverLimit() const { return kind == Kind::kTimeout || kind == Kind::kMemoryLimit; }

  std::string_view KindName() const;
  std::string Summary() const;  // Without the reproducer.
};

class CompilerFailure : public base::Error {
 public:
  explicit CompilerFailure(Failure failure);
  const Failure& failure() const { return failure_; }

 private:
  Failure failure_;
};

}  // namespace passgym::service
