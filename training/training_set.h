// The programs of one training, and the means to work on them side by side.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "training/options.h"

namespace passgym::training {

struct ListedProgram {
  std::string name;    // For FindProgram.
  std::string source;  // Unit::SourceDigest.
};

class TrainingSet {
 public:
  // Loads each program once, and leaves out with a note those that the objective cannot price.
  // Throws InputError if none is left.
  TrainingSet(const TrainOptions& options, const TrainingEffort& effort);

  // Neither is empty. Their order is shuffled by the seed.
  const std::vector<ListedProgram>& training() const { return training_; }
  const std::vector<ListedProgram>& validation() const { return validation_; }
  const std::vector<std::string>& datasets() const { return datasets_; }

  // Gives `task` the options that load each program, and reports progress. A CompilerFailure ends
  // that task alone, with a note.
  void ForEach(const std::string& stage, std::span<const ListedProgram> listed,
               const std::function<void(size_t index, const search::JobOptions&)>& task,
               const search::Cluster* cluster = nullptr) const;

 private:
  std::vector<ListedProgram> Draw(const std::vector<std::string>& datasets, size_t count,
                                  std::optional<int64_t> max_instructions) const;

  const TrainOptions& options_;
  std::vector<std::string> datasets_;
  std::vector<ListedProgram> training_;
  std::vector<ListedProgram> validation_;
};

}  // namespace passgym::training
