// A multilayer perceptron and its optimiser, in LibTorch. Nothing else includes LibTorch.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "models/network.h"

namespace passgym::training {

// Rows of equal length, end to end.
struct Table {
  std::vector<float> values;
  size_t rows = 0;

  template <typename Row>
  void Add(const Row& row) {
    for (const auto value : row) values.push_back(static_cast<float>(value));
    ++rows;
  }

  std::span<const float> Row(size_t row) const {
    return std::span(values).subspan(row * (values.size() / rows), values.size() / rows);
  }
};

// Throws InputError unless LibTorch has it: "cpu", "cuda", "cuda:1", or "auto" for a GPU if any.
void CheckDevice(const std::string& device);

class Learner {
 public:
  struct Options {
    std::vector<size_t> widths;  // Of the input, the hidden layers and the output.
    double dropout = 0;          // Of the hidden layers.
    double input_dropout = 0;
    double weight_decay = 0;
    std::vector<float> offsets;  // If given, they are added to the outputs, and do not decay.
    std::string device = "cpu";
    uint64_t seed = 0;
  };

  // Gradient steps over shuffled batches of some rows.
  struct Hyperparameters {
    double rate = 1e-3;
    int epochs = 1;
    int batch = 256;
    uint64_t seed = 0;
  };

  // What an actor did. Each table has a row for each step.
  struct Experience {
    Table inputs;
    Table allowed;  // 1 or 0 for each action.
    std::vector<int64_t> actions;
    std::vector<float> chances;  // That they had then.
    std::vector<float> advantages;
  };

  explicit Learner(const Options& options);
  ~Learner();

  // These four return the mean loss. Inputs are already normalised.

  // Cross-entropy, so that among the allowed choices the softmax follows the mean of `weights`.
  double Imitate(const Table& inputs, const Table& allowed, const Table& weights,
                 const Hyperparameters& hyperparameters);
  // Least squares, for a single output.
  double Regress(const Table& inputs, std::span<const float> targets,
                 const Hyperparameters& hyperparameters);
  // Poisson regression on each gain that is not NaN. The two halves of the output are the base-2
  // logarithms of its mean positive and negative parts. Most gains are 0, which least squares
  // would fit with noise of either sign.
  double RegressGains(const Table& inputs, const Table& gains, std::span<const float> weights,
                      const Hyperparameters& hyperparameters);
  // PPO's clipped objective, with a bonus of `entropy_coefficient` times the entropy.
  double Reinforce(const Experience& experience, double entropy_coefficient,
                   const Hyperparameters& hyperparameters);

  Table Scores(const Table& inputs) const;
  std::shared_ptr<const models::Network> Export(
      const models::Normalisation& normalisation = {}) const;

  // Takes its layers in place of its own layers and offsets.
  void Import(const models::Network& network);

  // The weights and the optimiser's state, for a learner with the same options.
  std::string Save() const;
  void Load(const std::string& saved);

 private:
  struct Torch;
  std::unique_ptr<Torch> torch_;
};

}  // namespace passgym::training
