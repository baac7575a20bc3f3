#include "training/learner.h"

#include <ATen/Parallel.h>
#include <torch/cuda.h>
#include <torch/nn/utils/clip_grad.h>
#include <torch/optim/adamw.h>
#include <torch/serialize/archive.h>
#include <torch/utils.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <sstream>

#include "base/text.h"

namespace passgym::training {
namespace {

using torch::Tensor;

constexpr double kClip = 0.2;
constexpr double kLongestGradient = 1;
// Small first scores make every choice about as likely.
constexpr double kOutputGain = 0.01;
constexpr double kForbidden = -1e9;
constexpr double kLargestLogarithm = 6;

torch::Device DeviceOf(const std::string& given) {
  const std::string name = base::Lowercase(given);
  if (name == "auto") return torch::cuda::is_available() ? torch::kCUDA : torch::kCPU;
  try {
    const torch::Device device(name);
    if (torch::ones({1}, device).item<float>() == 1) return device;
  } catch (const c10::Error&) {  // NOLINT(bugprone-empty-catch): its text is a stack trace.
  }
  throw base::InputError(std::format("this LibTorch has no device '{}'; it has cpu and {}", given,
                                     base::Count(torch::cuda::device_count(), "CUDA device")));
}

std::vector<float> VectorOf(const Tensor& tensor) {
  const Tensor plain = tensor.detach().cpu().contiguous();
  return {plain.const_data_ptr<float>(), plain.const_data_ptr<float>() + plain.numel()};
}

// They are drawn on the CPU, so that a seed gives the same start on every device.
std::vector<Tensor> FirstParameters(const Learner::Options& options, torch::Device device) {
  torch::manual_seed(options.seed);
  std::vector<Tensor> parameters;
  for (size_t i = 1; i < options.widths.size(); ++i) {
    const auto inputs = static_cast<int64_t>(options.widths[i - 1]);
    const auto outputs = static_cast<int64_t>(options.widths[i]);
    const double gain = i + 1 < options.widths.size() ? 1 : kOutputGain;
    parameters.push_back(torch::randn({outputs, inputs}) * (gain / std::sqrt(inputs)));
    parameters.push_back(torch::zeros({outputs}));
  }
  for (Tensor& parameter : parameters) parameter = parameter.to(device).requires_grad_();
  return parameters;
}

}  // namespace

struct Learner::Torch {
  explicit Torch(const Options& options)
      : device(DeviceOf(options.device)),
        dropout(options.dropout),
        input_dropout(options.input_dropout),
        offsets(options.offsets.empty() ? torch::zeros({1}, device) : Column(options.offsets)),
        parameters(FirstParameters(options, device)),
        optimiser(parameters, torch::optim::AdamWOptions().weight_decay(options.weight_decay)) {}

  Tensor Column(std::span<const float> values) const {
    return torch::tensor(at::ArrayRef<float>(values.data(), values.size())).to(device);
  }
  Tensor Rows(const Table& table) const {
    return Column(table.values).view({static_cast<int64_t>(table.rows), -1});
  }

  Tensor Forward(Tensor values, bool is_training = true) const {
    values = torch::dropout(values, input_dropout, is_training);
    for (size_t i = 0; i < parameters.size(); i += 2) {
      if (i > 0) values = torch::dropout(values.relu(), dropout, is_training);
      values = torch::linear(values, parameters[i], parameters[i + 1]);
    }
    return values + offsets;
  }

  Tensor LogChances(const Tensor& inputs, const Tensor& allowed) const {
    return Forward(inputs).masked_fill(allowed == 0, kForbidden).log_softmax(1);
  }

  // `loss` gets the same rows of each of `data`.
  double Optimise(const std::vector<Tensor>& data, const Hyperparameters& hyperparameters,
                  const std::function<Tensor(const std::vector<Tensor>&)>& loss) {
    torch::manual_seed(hyperparameters.seed);
    optimiser.param_groups().front().options().set_lr(hyperparameters.rate);
    double total = 0;
    int batches = 0;
    for (int epoch = 0; epoch < hyperparameters.epochs; ++epoch) {
      const int64_t count = data.front().size(0);
      for (const Tensor& rows : torch::randperm(count, torch::kLong)
                                    .to(device)
                                    .chunk(1 + (count - 1) / hyperparameters.batch)) {
        std::vector<Tensor> batch;
        batch.reserve(data.size());
        for (const Tensor& tensor : data) batch.push_back(tensor.index_select(0, rows));
        const Tensor value = loss(batch);
        optimiser.zero_grad();
        value.backward();
        torch::nn::utils::clip_grad_norm_(parameters, kLongestGradient);
        optimiser.step();
        total += value.item<double>();
        ++batches;
      }
    }
    return total / batches;
  }

  torch::Device device;
  double dropout;
  double input_dropout;
  Tensor offsets;
  std::vector<Tensor> parameters;  // The weights and then the biases of each layer.
  torch::optim::AdamW optimiser;
};

void CheckDevice(const std::string& device) { DeviceOf(device); }

Learner::Learner(const Options& options) : torch_(std::make_unique<Torch>(options)) {
  at::set_num_threads(1);  // Sums then have one order, so a seed gives the same weights.
}

Learner::~Learner() = default;

double Learner::Imitate(const Table& inputs, const Table& allowed, const Table& weights,
                        const Hyperparameters& hyperparameters) {
  const Tensor wanted = torch_->Rows(weights);
  return torch_->Optimise(
      {torch_->Rows(inputs), torch_->Rows(allowed), wanted / wanted.sum(1).mean()}, hyperparameters,
      [&](const std::vector<Tensor>& batch) {
        return -(batch[2] * torch_->LogChances(batch[0], batch[1])).sum(1).mean();
      });
}

double Learner::Regress(const Table& inputs, std::span<const float> targets,
                        const Hyperparameters& hyperparameters) {
  return torch_->Optimise({torch_->Rows(inputs), torch_->Column(targets)}, hyperparameters,
                          [&](const std::vector<Tensor>& batch) {
                            return torch::mse_loss(torch_->Forward(batch[0]).squeeze(1), batch[1]);
                          });
}

double Learner::RegressGains(const Table& inputs, const Table& gains,
                             std::span<const float> weights,
                             const Hyperparameters& hyperparameters) {
  const Tensor all = torch_->Rows(gains);
  const Tensor counts = torch_->Column(weights).unsqueeze(1) * ~all.isnan();
  return torch_->Optimise(
      {torch_->Rows(inputs), all.nan_to_num(), counts / counts.sum(1).mean()}, hyperparameters,
      [&](const std::vector<Tensor>& batch) {
        const Tensor logarithms =
            torch_->Forward(batch[0]).clamp_max(kLargestLogarithm) * std::numbers::ln2;
        const Tensor parts = torch::cat({batch[1].relu(), (-batch[1]).relu()}, 1);
        return ((logarithms.exp() - parts * logarithms) * batch[2].repeat({1, 2})).sum(1).mean();
      });
}

double Learner::Reinforce(const Experience& experience, double entropy_coefficient,
                          const Hyperparameters& hyperparameters) {
  return torch_->Optimise(
      {torch_->Rows(experience.inputs), torch_->Rows(experience.allowed),
       torch::tensor(experience.actions).to(torch_->device), torch_->Column(experience.chances),
       torch_->Column(experience.advantages)},
      hyperparameters, [&](const std::vector<Tensor>& batch) {
        const Tensor logs = torch_->LogChances(batch[0], batch[1]);
        const Tensor ratio = logs.gather(1, batch[2].unsqueeze(1)).squeeze(1).exp() / batch[3];
        const Tensor gain =
            torch::minimum(ratio * batch[4], ratio.clamp(1 - kClip, 1 + kClip) * batch[4]);
        const Tensor entropy = -(logs.exp() * logs).sum(1);
        return -(gain + entropy_coefficient * entropy).mean();
      });
}

Table Learner::Scores(const Table& inputs) const {
  const torch::NoGradGuard no_gradients;
  return {VectorOf(torch_->Forward(torch_->Rows(inputs), /*is_training=*/false)), inputs.rows};
}

std::shared_ptr<const models::Network> Learner::Export(
    const models::Normalisation& normalisation) const {
  std::vector<models::Layer> layers;
  for (size_t i = 0; i < torch_->parameters.size(); i += 2) {
    layers.push_back({VectorOf(torch_->parameters[i]), VectorOf(torch_->parameters[i + 1]),
                      models::Layer::Activation::kRelu});
  }
  layers.back().activation = models::Layer::Activation::kNone;
  layers.back().biases = VectorOf(torch_->parameters.back() + torch_->offsets);
  return std::make_shared<models::Network>(normalisation, std::move(layers));
}

void Learner::Import(const models::Network& network) {
  std::vector<Tensor>& parameters = torch_->parameters;
  parameters.clear();
  for (const models::Layer& layer : network.layers()) {
    parameters.push_back(torch_->Rows({layer.weights, layer.outputs()}).clone().requires_grad_());
    parameters.push_back(torch_->Column(layer.biases).requires_grad_());
  }
  torch_->offsets = torch::zeros({1}, torch_->device);
  torch_->optimiser.param_groups().front().params() = parameters;
}

std::string Learner::Save() const {
  torch::serialize::OutputArchive archive;
  for (size_t i = 0; i < torch_->parameters.size(); ++i)
    archive.write(std::to_string(i), torch_->parameters[i]);
  torch_->optimiser.save(archive);
  std::ostringstream bytes;
  archive.save_to(bytes);
  return bytes.str();
}

void Learner::Load(const std::string& saved) {
  torch::serialize::InputArchive archive;
  archive.load_from(saved.data(), saved.size(), torch_->device);
  const torch::NoGradGuard no_gradients;
  for (size_t i = 0; i < torch_->parameters.size(); ++i) {
    Tensor stored;
    archive.read(std::to_string(i), stored);
    torch_->parameters[i].copy_(stored);
  }
  torch_->optimiser.load(archive);
}

}  // namespace passgym::training
