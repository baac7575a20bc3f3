// Prices choices on one member. Whatever its flags, a choice is compared with the member's
// baseline, and run beside it if the member can run.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "driver/project/figures.h"
#include "driver/project/members.h"
#include "search/job.h"
#include "service/client/loader.h"

namespace passgym {

class Appraiser {
 public:
  // Throws InputError if the member does not load.
  Appraiser(const Member& member, const JobOptions& options, std::shared_ptr<Service> service);

  // Quickly, over the baseline's cost. Infinite if it fails.
  double Ratio(const Choice& choice);

  // With care, and on clang's own object file: a figure for each variant, or for each of its cases.
  // Throws CompilerFailure.
  std::vector<Figure> Settle(const Choice& choice);

  // With no names of actions left, so that the launcher has nothing to look up.
  Choice SpelledOut(Choice choice);

  // The step for a word that depends on the program.
  std::string Expand(const std::string& word);

  // Changes with the sources, their headers, and the flags.
  std::string Digest() const;

  Problem& problem() const { return *problems_.front(); }

 private:
  Problem& ProblemFor(size_t variant, const Choice& choice);
  Session After(size_t variant, const Choice& choice);

  const Member& member_;
  Loader loader_;
  std::vector<std::unique_ptr<Problem>> problems_;  // By variant.
  std::map<std::pair<size_t, std::vector<std::string>>, std::unique_ptr<Problem>> flagged_;
};

}  // namespace passgym
