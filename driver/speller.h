// Spells out the passes that settings stand for on one compile. Clang and the service are asked
// only what the settings leave open.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/plan.h"
#include "env/problem.h"

namespace passgym {

class Speller {
 public:
  // `flags` are added to the compile's command.
  Speller(const Compile& compile, std::vector<std::string> flags, Goal goal);

  // Throws Error.
  Pipeline Spell(const CompileSettings& settings);

 private:
  Pipeline Suggest(const Liberties& liberties);
  const ClangJob& job();  // With the flags.
  void FindBaseline();

  const Compile& compile_;
  std::vector<std::string> flags_;
  std::optional<ClangJob> job_;
  std::shared_ptr<Service> service_;
  std::shared_ptr<Unit> unit_;  // It has no bitcode, and no baseline until one is needed.
};

}  // namespace passgym
