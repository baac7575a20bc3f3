// Runs object files of one program beside plain clang's, to compare and to time them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "service/api/timing.h"
#include "service/client/service.h"
#include "service/client/unit.h"

namespace passgym::service {

// The program is not at fault, but this machine cannot run it, or not in reasonable time.
class CannotRunHere : public base::InputError {
 public:
  using base::InputError::InputError;
};

// The methods throw CompilerFailure, without a reproducer, if the object misbehaves. One thread at
// a time may use a runner.
class Runner {
 public:
  struct Setup {
    std::shared_ptr<Service> service;
    std::shared_ptr<const Unit> unit;  // With no obstacle.
    std::string baseline;              // Plain clang's object.
    std::optional<double> tolerance;   // For floats. Without it, outputs are compared bit for bit.
  };

  // Runs the baseline. Throws InputError if that does not link, fails, or does not repeat itself.
  static std::unique_ptr<Runner> Create(Setup setup);
  virtual ~Runner() = default;

  virtual void Check(const std::string& object) = 0;

  // Takes an object that has passed Check.
  virtual Round Time(const std::string& object, Effort effort) = 0;

  // What each run of an instrumented object wrote. See service/api/profile.h.
  virtual std::vector<std::string> Profile(const std::string& object) = 0;

  // What each entry of a Round is the time of.
  virtual std::vector<std::string> CaseNames() const = 0;

  // What Check covers, such as "at 2 cases and 9 other sizes".
  virtual std::string Coverage() const = 0;

 protected:
  // For a baseline that fails. `signal` is the one that ended it, if any.
  [[noreturn]] static void RefuseBaseline(const Unit& unit, const std::string& why, int signal);
};

}  // namespace passgym::service
