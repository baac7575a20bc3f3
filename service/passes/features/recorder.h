// Gathers a predictor's features while the baseline's passes run.
#pragma once

#include <memory>

#include <llvm/IR/Module.h>

#include "models/code_features.h"

namespace passgym::service {

struct PassSetup;

// It changes nothing of what the passes do. A thread has one at a time.
class FeatureRecorder {
 public:
  explicit FeatureRecorder(llvm::Module& module);
  FeatureRecorder(const FeatureRecorder&) = delete;
  FeatureRecorder& operator=(const FeatureRecorder&) = delete;
  ~FeatureRecorder();

  // Before the passes are built.
  void Watch(PassSetup& setup);

  // After they have run.
  models::ProgramFeatures Finish();

  class State;

 private:
  std::unique_ptr<State> state_;
};

// Of an unoptimised module, from a run on a copy.
models::ProgramFeatures FeaturesOf(const llvm::Module& module);

}  // namespace passgym::service
