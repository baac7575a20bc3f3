#include "service/compiler/held_session.h"

#include <malloc.h>

#include <chrono>
#include <utility>

#include "plan/safe_passes.h"
#include "service/compiler/codegen.h"
#include "service/compiler/function_sizes.h"
#include "service/compiler/remarks.h"

namespace passgym::service {
namespace {

// A step that takes longer than this per instruction is worth about ten snapshots.
constexpr std::chrono::microseconds kCostlyPerInstruction{4};

}  // namespace

HeldSession::HeldSession(std::shared_ptr<const Origin> origin, base::LruCache<Snapshot>& snapshots)
    : origin_(std::move(origin)), snapshots_(snapshots) {}

LiveModule& HeldSession::live() {
  if (live_ == nullptr)
    live_ = std::make_unique<LiveModule>(origin_->start, origin_->digest, origin_->options);
  return *live_;
}

bool HeldSession::Restore(const base::Digest& key) {
  if (live_ != nullptr && live_->state().key == key) return true;
  const Snapshot* snapshot = snapshots_.Find(key);
  if (snapshot == nullptr) return false;
  auto restored = std::make_unique<LiveModule>(*snapshot, origin_->digest, origin_->options);
  if (restored->state().key != key) {  // Bitcode did not keep everything, so replay instead.
    snapshots_.Erase(key);
    return false;
  }
  live_ = std::move(restored);
  return true;
}

void HeldSession::Remember() {
  const base::Digest key = live().state().key;
  if (snapshots_.capacity() == 0 || snapshots_.Find(key) != nullptr) return;
  Snapshot snapshot = live().Save();
  const size_t bytes = snapshot.HeapBytes();
  snapshots_.Put(key, std::move(snapshot), bytes);
}

void HeldSession::CatchUp(std::span<const KnownStep> steps) {
  size_t done = steps.size();
  while (done > 0 && !Restore(steps[done - 1].key)) --done;
  if (done == steps.size()) return;
  for (const KnownStep& step : steps.subspan(done))
    live().Replay(step.text, origin_->tools->passes);
  live().Refresh();
  Remember();  // A state that was asked for twice is likely a shared prefix.
}

void HeldSession::Apply(const std::string& step) {
  const int64_t instructions = live().state().instructions;
  const auto start = std::chrono::steady_clock::now();
  live().Apply(step, origin_->tools->passes, origin_->max_instructions);
  if (std::chrono::steady_clock::now() - start > kCostlyPerInstruction * (instructions + 500)) {
    Remember();
  }
}

void HeldSession::Close(const OwnedModule& module) {
  if (origin_->closing.empty()) return;
  origin_->tools->passes.Run(origin_->closing, *module);
  module.CheckDiagnostics();
}

OwnedModule HeldSession::Closed() {
  OwnedModule module(live().Read(View::kBitcode), "module");
  Close(module);
  return module;
}

const std::string& HeldSession::GenerateObject() {
  if (object_state_ == live().state().key) return object_;
  Remember();
  const OwnedModule module = Closed();
  object_ = service::GenerateObject(*module, *origin_->tools->back_end);
  module.CheckDiagnostics();
  object_state_ = live().state().key;
  return object_;
}

void HeldSession::FreeModule() {
  Remember();
  live_.reset();
  malloc_trim(0);
}

FunctionSizes HeldSession::SizeFunctions(const std::vector<std::string>& names) {
  const OwnedModule& module = live().Surrender();
  const std::unique_ptr<LiveModule> ruined = std::move(live_);
  Close(module);
  FunctionSizes sizes = GenerateFunctionSizes(*module, names, *origin_->tools->back_end);
  module.CheckDiagnostics();
  return sizes;
}

std::optional<PendingCall> HeldSession::AskInliner(const std::string& step,
                                                   const std::vector<bool>& answers) {
  if (inliner_ == nullptr || inliner_state_ != live().state().key ||
      !inliner_->LeadsTo(step, answers)) {
    inliner_state_ = live().state().key;
    const Snapshot snapshot = live().Save();
    OwnedModule module(snapshot.bitcode, "module");
    snapshot.Complete(*module);
    inliner_ = std::make_unique<InlinerRun>(std::move(module), tools().passes.Sibling(), step);
  }
  return inliner_->After(answers);
}

std::string HeldSession::Remarks(const proto::Remarks& request) {
  const OwnedModule module(origin_->start.bitcode, "module");
  const std::vector<std::string> all = FromProto(request.steps());
  std::span steps(all);
  bool has_profile_summary = false;
  // The guard tries passes on copies and hides functions from them, so its remarks would mislead.
  if (!steps.empty() && steps.front().starts_with(plan::kProtectPass)) {
    has_profile_summary = tools().passes.Run(steps.front(), *module);
    steps = steps.subspan(1);
  }
  return CollectRemarks(module->getContext(), request, [&] {
    for (const std::string& step : steps)
      has_profile_summary = tools().passes.Run(step, *module, has_profile_summary);
    Close(module);
    service::GenerateObject(*module, *tools().back_end);
  });
}

HeldSession HeldSession::Fork() {
  Remember();
  return {origin_, snapshots_};
}

}  // namespace passgym::service
