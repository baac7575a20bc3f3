#include "env/objective.h"

#include <array>
#include <cmath>
#include <format>

#include "base/text.h"

namespace passgym {
namespace {

using enum Objective::Source;
using Rival = std::optional<double>;

FunctionCosts SizeByFunction(Session& session, const FunctionList& functions) {
  std::vector<std::string> names;
  for (const auto& [name, facts] : functions) names.push_back(name);
  return session.SizeFunctions(names);
}

FunctionCosts InstructionsByFunction(Session& /*session*/, const FunctionList& functions) {
  FunctionCosts costs;
  for (const auto& [name, facts] : functions) {
    costs[name] = static_cast<double>(facts.instructions);
  }
  return costs;
}

constexpr auto kObjectives = std::to_array<Objective>({
    {"size", "passgym/Size-v0", "bytes", Goal::kSize, kObjectSize,
     [](Session& session, TestBed&, Rival) { return static_cast<double>(session.Measure().size); },
     SizeByFunction},
    {"instcount", "passgym/InstCount-v0", "instructions", Goal::kSize, kState,
     [](Session& session, TestBed&, Rival) {
       return static_cast<double>(session.state().instructions);
     },
     InstructionsByFunction},
    {"runtime", "passgym/Runtime-v0", "seconds", Goal::kSpeed, kTiming,
     [](Session& session, TestBed& bed, Rival to_beat) { return bed.Time(session, to_beat); }},
    {"cycles", "passgym/Cycles-v0", "cycles", Goal::kSpeed, kState,
     [](Session& session, TestBed&, Rival) { return session.EstimateCycles(); }},
});

}  // namespace

std::span<const Objective> Objectives() { return kObjectives; }

const Objective& FindObjective(std::string_view name) {
  return FindByName(kObjectives, name, "objective");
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
  if (objective.goal == Goal::kSpeed) return std::format("{:.2f}x as fast", baseline / cost);
  return std::format("{:.1f}% {}", 100 * std::abs(1 - cost / baseline),
                     cost < baseline ? "smaller" : "larger");
}

Session BaselineSession(std::shared_ptr<Service> service, std::shared_ptr<const Unit> unit) {
  Session session(std::move(service), std::move(unit));
  session.Apply(session.unit()->baseline);
  return session;
}

}  // namespace passgym
