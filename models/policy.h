// What has been learnt about choosing pipelines: observations in, scores of actions or of whole
// pipelines out.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "plan/action.h"

namespace passgym {

// Threads may share one.
class Scorer {
 public:
  virtual ~Scorer() = default;

  // One for each choice. Higher is better, and their softmax is a distribution to draw from.
  virtual std::vector<float> Scores(std::span<const float> input) const = 0;

  virtual size_t inputs() const = 0;
  virtual size_t outputs() const = 0;
};

// A change to the passes that one function gets.
struct Tweak {
  enum class Kind { kAppend, kInsert, kOmit };  // The numbers are stored.

  Kind kind = Kind::kAppend;
  std::string passes;  // To run last, or to insert.
  std::string anchor;  // The name of the pass to omit, or to insert before.
  int run = 0;         // Which of its runs, from 1 for the last. 0 is all of them.

  auto operator<=>(const Tweak&) const = default;
};

// A pipeline in terms that fit any program. A module's has steps and options, a function's tweaks.
struct Recipe {
  std::vector<Action> steps;
  std::vector<std::string> options;  // LLVM's, each left out where it does not suit the program.
  std::vector<Tweak> tweaks;

  auto operator<=>(const Recipe&) const = default;
};

// Its scorer reads the input of models/attempts.h.
struct Portfolio {
  std::vector<Recipe> recipes;
  std::shared_ptr<const Scorer> scorer;
};

// Picks among whole pipelines.
struct Ranking {
  Portfolio modules;
  Portfolio functions;  // Empty unless the objective prices functions one by one.
};

// Picks one action after another, as in an Environment with these settings.
struct Stepping {
  std::vector<Action> actions;
  std::vector<std::string> observation;
  int horizon = 0;
  bool starts_at_baseline = false;
  std::shared_ptr<const Scorer> scorer;
};

struct Policy {
  std::string name;  // For messages.
  std::string objective;
  std::string llvm;                     // The version that it was trained with.
  std::vector<std::string> trained_on;  // Datasets or programs.
  std::string method;                   // The command that trained it, or a description.
  std::variant<Ranking, Stepping> body;
};

}  // namespace passgym
