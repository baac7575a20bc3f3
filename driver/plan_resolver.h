// Makes a plan of what settings say. It loads the speller only for those that need it.
#pragma once

#include <memory>

#include "driver/settings.h"
#include "driver/speller.h"

namespace passgym::driver {

// These throw Error.
class PlanResolver {
 public:
  // For settings that do not ask for a suggestion.
  plan::Plan Resolve(const CompileSettings& settings);

  Speller& speller();

 private:
  void Check(const StoredPlan::Unchecked& key);

  std::unique_ptr<Speller> speller_;
};

}  // namespace passgym::driver
