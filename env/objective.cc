#include "env/objective.h"

#include <array>
#include <cmath>
#include <format>

#include "base/text.h"

namespace passgym::env {
namespace {

using enum Objective::Source;
using Rival = std::optional<double>;

service::FunctionCosts SizeByFunction(service::Session& session,
                                      const service::FunctionList& functions) {
  std::vector<std::string> names;
  for (const auto& [name, facts] : functions) names.push_back(name);
  return session.SizeFunctions(names).all;
}

service::FunctionCosts InstructionsByFunction(service::Session& /*session*/,
                                              const service::FunctionList& functions) {
  service::FunctionCosts costs;
  for (const auto& [name, facts] : functions) {
    costs[name] = static_cast<double>(facts.instructions);
  }
  return costs;
}

constexpr auto kObjectives = std::to_array<Objective>({
    {"size", "passgym/Size-v0", "bytes", plan::Goal::kSize, kObjectSize,
     [](service::Session& session, TestBed&, Rival) {
       return static_cast<double>(session.Measure().size);
     },
     SizeByFunction},
    {"instcount", "passgym/InstCount-v0", "instructions", plan::Goal::kSize, kState,
     [](service::Session& session, TestBed&, Rival) {
       return static_cast<double>(session.state().instructions);
     },
     InstructionsByFunction},
    {"runtime", "passgym/Runtime-v0", "seconds", plan::Goal::kSpeed, kTiming,
     [](service::Session& session, TestBed& bed, Rival to_beat) {
       return bed.Time(session, to_beat);
     }},
    {"cycles", "passgym/Cycles-v0", "cycles", plan::Goal::kSpeed, kState,
     [](service::Session& session, TestBed&, Rival) { return session.EstimateCycles(); }},
});

}  // namespace

std::span<const Objective> Objectives() { return kObjectives; }

const Objective& FindObjective(std::string_view name) {
  return base::FindByName(kObjectives, name, "objective");
}

std::string CostText(double cost, const Objective& objective) {
  if (!objective.IsTimed()) return std::format("{:.0f} {}", cost, objective.unit);
  for (const char* unit : {"s", "ms", "us"}) {
    if (cost >= 1) return std::format("{:.4g} {}", cost, unit);
    cost *= 1000;
  }
  return std::format("{:.4g} ns", cost);
}

std::string GainText(double baseline, double cost, const Objective& objective) {
  if (cost == baseline || baseline == 0) return "the same";
  if (objective.goal == plan::Goal::kSpeed) return std::format("{:.2f}x as fast", baseline / cost);
  return std::format("{:.1f}% {}", 100 * std::abs(1 - cost / baseline),
                     cost < baseline ? "smaller" : "larger");
}

service::Session BaselineSession(std::shared_ptr<service::Service> service,
                                 std::shared_ptr<const service::Unit> unit) {
  service::Session session(std::move(service), std::move(unit));
  session.Apply(session.unit()->baseline);
  return session;
}

}  // namespace passgym::env
