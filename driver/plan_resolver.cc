#include "driver/plan_resolver.h"

#include <dlfcn.h>

#include <format>

#include "plan/decisions.h"
#include "service/client/installation.h"

namespace passgym::driver {
namespace {

// Clang itself checks the value of an option that the table knows.
bool NeedsSpeller(plan::Plan plan) {
  std::erase_if(plan.choices[{}], [](const plan::Choice& choice) {
    return plan::DecisionForOption(choice.name) != nullptr;
  });
  return !plan.IsFromTable();
}

}  // namespace

plan::Plan PlanResolver::Resolve(const CompileSettings& settings) {
  plan::Plan plan = settings.GivenPlan();
  if (settings.is_verbatim) return plan;
  if (!NeedsSpeller(plan)) {
    plan.Validate();
    return plan;
  }
  try {
    return speller().Resolve(plan);
  } catch (const base::InputError&) {
    if (settings.plan)
      std::ranges::for_each(settings.plan->unchecked, std::bind_front(&PlanResolver::Check, this));
    throw;
  }
}

void PlanResolver::Check(const StoredPlan::Unchecked& key) try {
  speller().Resolve(key.part);
} catch (const base::InputError& error) {
  throw base::InputError(std::format("{}: {}", key.place, error.what()));
}

Speller& PlanResolver::speller() {
  if (speller_) return *speller_;
  void* module = dlopen(service::InstalledFile("lib/passgym-speller.so").c_str(), RTLD_NOW);
  void* make = module != nullptr ? dlsym(module, "PassgymNewSpeller") : nullptr;
  if (make == nullptr) throw base::ToolchainError(dlerror());
  speller_.reset(reinterpret_cast<decltype(&PassgymNewSpeller)>(make)());
  return *speller_;
}

}  // namespace passgym::driver
