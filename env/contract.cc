#include "env/contract.h"

#include <format>

#include "base/text.h"
#include "plan/function_names.h"
#include "plan/judge.h"
#include "plan/safe_passes.h"

namespace passgym::env {

Contract::Contract(std::shared_ptr<service::Service> service,
                   std::shared_ptr<const service::Unit> unit, bool keeps_floats)
    : service_(std::move(service)), unit_(std::move(unit)), keeps_floats_(keeps_floats) {}

std::string Contract::ReferenceStep() const {
  if (!unit_->HasOtherLevel()) return unit_->baseline;
  return std::format("passgym-reference<{}>", unit_->ReferenceLevel().substr(1));
}

const plan::Traits& Contract::reference() {
  const std::scoped_lock lock(held_->mutex);
  std::optional<plan::Traits>& known = held_->reference;
  if (!known)
    known = service::Session::After(service_, unit_, {{ReferenceStep()}}).RememberedTraits();
  return *known;
}

const Contract::Guards& Contract::guards() {
  const std::scoped_lock lock(held_->mutex);
  std::optional<Guards>& known = held_->guards;
  if (known) return *known;
  std::vector<std::string> names;
  if (unit_->has_inline_functions) names = plan::OutOfLine(reference());
  std::ranges::transform(names, names.begin(), plan::PipelineName);
  const std::string out_of_line = base::Join(names, ";");
  const std::string opening =
      std::format("{}<{}{}{}>", plan::kProtectPass,
                  plan::ProtectParameters(unit_->ReferenceLevel(), keeps_floats_),
                  names.empty() ? "" : "|", out_of_line);
  // On 32-bit ARM it also has work to do under one option, which a later step may ask for.
  const std::string& triple = unit_->cc1_args.at(1);
  std::vector<std::string> options;
  if (triple.starts_with("arm") || triple.starts_with("thumb")) options = {"-slp-threshold=-20"};
  service::Session trial(service_, unit_, options);
  trial.Apply(opening);
  const bool is_needed = trial.history().back().changed;
  return known.emplace(
      is_needed ? opening : "",
      std::string(plan::kConformPass) + (names.empty() ? "" : "<" + out_of_line + ">"));
}

service::Session Contract::Start(std::shared_ptr<service::Service> service,
                                 std::vector<std::string> options) {
  const auto& [opening, closing] = guards();
  service::Session session(std::move(service), unit_, std::move(options), closing);
  if (!opening.empty()) session.Apply(opening);
  return session;
}

service::Session Contract::Resume(std::shared_ptr<const service::Unit> unit,
                                  std::vector<std::string> options) {
  return {service_, std::move(unit), std::move(options), guards().closing};
}

plan::Pipeline Contract::Spell(service::Session& session) {
  plan::Pipeline pipeline = session.pipeline();
  if (session.IsChangedByClosing()) pipeline.steps.push_back(guards().closing);
  return pipeline;
}

plan::Pipeline Contract::Around(plan::Pipeline pipeline) {
  const auto& [opening, closing] = guards();
  pipeline = pipeline.Safe();
  if (!opening.empty()) pipeline.steps.insert(pipeline.steps.begin(), opening);
  pipeline.steps.push_back(closing);
  return pipeline;
}

const std::optional<plan::Pipeline>& Contract::Fallback() {
  const std::scoped_lock lock(held_->mutex);
  auto& known = held_->fallback;
  if (known) return *known;
  if (!unit_->HasOtherLevel()) return known.emplace();
  const plan::Pipeline baseline{{unit_->baseline}};
  service::Session guarded = Start(service_, {});
  guarded.Apply(baseline.Safe().steps);
  if (!Breach(guarded).empty()) return known.emplace(plan::Pipeline{{ReferenceStep()}});
  const base::Digest plain = service::Session::After(service_, unit_, baseline).Measure().object;
  return guarded.Measure().object == plain ? known.emplace() : known.emplace(baseline);
}

void Contract::Prepare() {
  reference();
  guards();
  Fallback();
}

std::string Contract::Breach(service::Session& session) {
  // The service remembers the verdict, since an environment drops this with each change of program.
  return session.Remembered("breach of " + unit_->start.key.Hex() + ReferenceStep(), [&] {
    const std::vector<plan::Breach> breaches = plan::Breaches(reference(), session.Traits());
    return breaches.empty() ? "" : breaches.front().Message();
  });
}

}  // namespace passgym::env
