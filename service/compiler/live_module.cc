#include "service/compiler/live_module.h"

#include <format>

#include "base/text.h"
#include "plan/pipeline.h"
#include "service/api/failure.h"
#include "service/compiler/change_verifier.h"
#include "service/compiler/graph.h"
#include "service/compiler/ir2vec.h"
#include "service/compiler/list_functions.h"
#include "service/compiler/pass_runner.h"
#include "service/compiler/tokens.h"
#include "service/passes/features/recorder.h"

namespace passgym::service {
namespace {

template <typename Value>
std::string Bytes(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

LiveModule::LiveModule(const Snapshot& snapshot, base::Digest program,
                       std::vector<std::string> options)
    : module_(snapshot.bitcode, "module"),
      program_(program),
      options_(std::move(options)),
      has_profile_summary_(snapshot.has_profile_summary),
      fingerprinter_(*module_) {
  snapshot.Complete(*module_);
  Refresh();
}

void LiveModule::Replay(const std::string& step, PassRunner& runner) {
  has_profile_summary_ = runner.RunWhereNeeded(step, *module_, has_profile_summary_);
  module_.CheckDiagnostics();
}

void LiveModule::Refresh() {
  fingerprint_ = fingerprinter_.Take();
  const base::Digest key = program_.Then(
      Bytes(std::array{fingerprint_.content, fingerprint_.hidden}) + Bytes(has_profile_summary_));
  const State next = State{key, fingerprint_.content, fingerprint_.instructions}.Under(options_);
  if (next.key != state_.key) views_.clear();
  state_ = next;
}

void LiveModule::Apply(const std::string& step, PassRunner& runner, int64_t max_instructions) {
  Replay(step, runner);
  const Fingerprint before = std::move(fingerprint_);
  Refresh();
  if (state_.instructions > max_instructions) {
    throw CompilerFailure({Failure::Kind::kGrowthLimit,
                           std::format("the module grew to {} instructions, over the limit of {}",
                                       state_.instructions, max_instructions)});
  }
  const std::string complaint =
      VerifyChange(*module_, before, fingerprint_, plan::HasOnlyFunctionPasses(step));
  if (!complaint.empty()) {
    throw CompilerFailure(
        {Failure::Kind::kInvalidIr, std::format("{:.1000}", base::Trim(complaint))});
  }
}

const std::string& LiveModule::Read(View view) {
  if (const auto found = views_.find(view); found != views_.end()) return found->second;
  return views_[view] = Compute(view);
}

std::string LiveModule::Compute(View view) {
  switch (view) {
    case View::kAutophase:
      return Bytes(counter_.Autophase(fingerprint_));
    case View::kInstCount:
      return Bytes(counter_.Instructions(fingerprint_));
    case View::kFeatures:
      return Bytes(counter_.Features(fingerprint_, *module_));
    case View::kIr:
      return module_.Text();
    case View::kBitcode:
      return module_.Bitcode();
    case View::kFunctions:
      return SerializeFunctions(ListFunctions(fingerprint_));
    case View::kFunctionCounts:
      return SerializeFunctionCounts(CountFunctions(*module_));
    case View::kTokens: {
      const std::vector<int64_t> tokens = Tokenize(*module_);
      return {reinterpret_cast<const char*>(tokens.data()), tokens.size() * sizeof(int64_t)};
    }
    case View::kGraph:
      return SerializedGraph(*module_);
    case View::kIr2Vec: {
      const std::vector<float> values = Ir2Vec(*module_);
      return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)};
    }
    case View::kProgramFeatures:
      return FeaturesOf(*module_).Text();
    case View::kIrHash:
      return base::Digest::Of(Read(View::kIr)).Hex();
  }
  throw base::InputError("unknown view");
}

Snapshot LiveModule::Save() {
  Snapshot snapshot = Snapshot::Of(*module_, Read(View::kBitcode));
  snapshot.has_profile_summary = has_profile_summary_;
  return snapshot;
}

}  // namespace passgym::service
