// Settings in terms that fit any program: the baseline, with a few ingredients among its stages.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "driver/project/members.h"
#include "driver/project/options.h"
#include "env/knobs.h"

namespace passgym {

struct Ingredient {
  std::string word;  // An action's name, passes, LLVM options, or flags for clang.
  Stage stage = Stage::kStart;
  size_t group = 0;  // A mix has at most one of each.
  double promise = 1;
  bool is_flag = false;
};

// The place of the ingredient in the pantry, by group.
using Mix = std::map<size_t, size_t>;

class Pantry {
 public:
  // With the flags to try, and what the objective and the policy offer.
  explicit Pantry(const ProjectOptions& options);

  void Remove(const std::function<bool(const Ingredient&)>& is_unfit);

  const std::vector<Ingredient>& ingredients() const { return ingredients_; }

  // What it has of these actions.
  Mix Read(std::span<const std::string> names) const;

  // The policy's recipes for modules, as far as it has them.
  std::vector<Mix> Recipes() const;

  // `expand` may put a step in place of a word that depends on the program, or nothing.
  Choice Spell(const Mix& mix, const std::function<std::string(const std::string&)>& expand =
                                   std::identity()) const;

 private:
  void AddGroup(std::vector<Ingredient> group);
  void AddForSize();

  const Ranking* policy_;  // May be null.
  std::vector<Ingredient> ingredients_;
  size_t groups_ = 0;
};

// Whether the word stands for a step that is made for each program.
bool DependsOnProgram(std::string_view word);

}  // namespace passgym
