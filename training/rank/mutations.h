// New recipes from old ones.
#pragma once

#include "models/policy.h"
#include "search/evaluator.h"
#include "search/per_function/blueprint.h"
#include "search/per_function/ideas.h"

namespace passgym {

// The candidate's actions, but for fast math, which is the user's choice.
Recipe RecipeOf(const Candidate& candidate, const Evaluator& evaluator);

// The baseline. For size it is in stages, with the options that help more often than not.
Recipe UsualRecipe(const Evaluator& evaluator);

// With a few other options, another opening, or more module passes.
Recipe VariedModule(Recipe recipe, const Evaluator& evaluator, Rng& rng);

// With a few more tweaks, anchored in `base`.
Recipe VariedFunction(Recipe recipe, std::span<const Idea> ideas, const Blueprint& base, Rng& rng);

// With one part less, if it has one to spare.
Recipe Trimmed(Recipe recipe, Rng& rng);

// Most of the options and tweaks of both, and the steps of the first.
Recipe Crossed(Recipe first, const Recipe& second, Rng& rng);

// For speed: most of the knobs' settings of both. Their steps are among `actions`, or the baseline.
Recipe CrossedKnobs(const Recipe& first, const Recipe& second, std::vector<Action> actions,
                    Rng& rng);

inline size_t PartsOf(const Recipe& recipe) {
  return recipe.steps.size() + recipe.options.size() + recipe.tweaks.size();
}

}  // namespace passgym
