#include "env/objective.h"

#include <array>

#include "service/support/text.h"

namespace passgym {
namespace {

constexpr std::array<Objective, 2> kObjectives = {{
    {"size", "passgym/Size-v0", "bytes", true,
     [](Session& session) { return static_cast<double>(session.Measure().size); }},
    {"instcount", "passgym/InstCount-v0", "instructions", false,
     [](Session& session) { return static_cast<double>(session.state().instructions); }},
}};

}  // namespace

std::span<const Objective> Objectives() { return kObjectives; }

const Objective& FindObjective(std::string_view name) {
  return FindByName(kObjectives, name, "objective");
}

Session BaselineSession(std::shared_ptr<Service> service, std::shared_ptr<const Unit> unit) {
  Session session(std::move(service), std::move(unit));
  session.Apply(session.unit()->baseline);
  return session;
}

}  // namespace passgym
