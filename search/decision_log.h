// What each move of a search was worth, for a model to learn from and for a person to follow.
// docs/research.md has the log's keys.
#pragma once

#include <optional>
#include <string>

#include "search/feature_extractor.h"
#include "search/program_evaluator.h"

namespace passgym::search {

class DecisionLog {
 public:
  // Throws CompilerFailure.
  explicit DecisionLog(env::Problem& problem) : problem_(problem), extractor_(problem) {}

  // A line of JSON for each group of sites where the plan differs from its parent, or else from the
  // baseline.
  std::string LinesFor(const Evaluator& evaluator, const Request& request,
                       const Evaluation& evaluation) const;

 private:
  const env::Problem& problem_;
  FeatureExtractor extractor_;
};

// For --verbose: the candidate's number, its cost or why it was rejected, and what is new in it.
std::string CandidateLine(const ProgramEvaluator& evaluator, const Request& request,
                          const Evaluation& evaluation);

}  // namespace passgym::search
