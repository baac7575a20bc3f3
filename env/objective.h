// What to minimise.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "env/test_bed.h"

namespace passgym::env {

struct Objective {
  // What a cost is read from, and so what settles a result's cost in the end.
  enum class Source { kState, kObjectSize, kTiming };

  std::string_view name;
  std::string_view environment_id;
  std::string_view unit;
  plan::Goal goal;
  Source source;
  // A noisy cost may be rough if it is clearly over `to_beat`.
  double (*cost)(service::Session& session, TestBed& bed, std::optional<double> to_beat);
  // These functions' parts of the cost. Null where that is not known.
  service::FunctionCosts (*function_costs)(service::Session& session,
                                           const service::FunctionList& functions) = nullptr;

  bool IsTimed() const { return source == Source::kTiming; }
};

std::span<const Objective> Objectives();

// Throws InputError.
const Objective& FindObjective(std::string_view name);

// Such as "412 bytes" or "3.25 us".
std::string CostText(double cost, const Objective& objective);

// Such as "12.5% smaller" or "1.30x as fast".
std::string GainText(double baseline, double cost, const Objective& objective);

// The program after plain clang's passes.
service::Session BaselineSession(std::shared_ptr<service::Service> service,
                                 std::shared_ptr<const service::Unit> unit);

}  // namespace passgym::env
