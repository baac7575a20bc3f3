#include "service/passes/features/recorder.h"

#include <set>

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/InlineAdvisor.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "plan/function_names.h"
#include "service/passes/contract/diagnostic_listener.h"
#include "service/passes/contract/reference.h"
#include "service/passes/contract/tail_calls.h"
#include "service/passes/features/body_counts.h"
#include "service/passes/features/general_counts.h"
#include "service/passes/pass_setup.h"

namespace passgym::service {
namespace {

constexpr int64_t kLargestCount = 1 << 24;
constexpr int64_t kSmallFunction = 12;
// Estimates of a call's cost are negative where inlining saves instructions.
constexpr int64_t kCostOffset = 100;
// The later calls to a function are only counted.
constexpr int64_t kMostEstimates = 8;

void AppendCounts(std::span<const int64_t> counts, models::RawFeatures& features) {
  for (const int64_t count : counts)
    features.push_back(static_cast<int>(std::clamp<int64_t>(count, 0, kLargestCount)));
}

models::RawFeatures TargetFeatures(const llvm::Module& module) {
  const llvm::Triple& triple = module.getTargetTriple();
  models::Counts<models::kTargetNames> target;
  target["X86"] += triple.isX86();
  target["AArch64"] += triple.isAArch64();
  target["Arm"] += triple.isARM() || triple.isThumb();
  target["RiscV"] += triple.isRISCV();
  target["HasWidePointers"] += triple.isArch64Bit();
  target["IsLinked"] += IsLinked(module);
  target["IsPositionIndependent"] += module.getPICLevel() != llvm::PICLevel::NotPIC;
  target["HasUnwindTables"] += llvm::any_of(module, std::mem_fn(&llvm::Function::hasUWTable));
  models::RawFeatures features;
  AppendCounts(target.values, features);
  return features;
}

thread_local FeatureRecorder::State* recording = nullptr;

}  // namespace

class FeatureRecorder::State {
 public:
  explicit State(llvm::Module& module) : module_(module), library_(module.getTargetTriple()) {}

  void BeforePass(llvm::StringRef pass, const llvm::Any& unit) {
    const auto* watched = std::ranges::find(models::kWatchedPasses, std::string_view(pass));
    const llvm::Function* function = nullptr;
    if (const auto* own = llvm::any_cast<const llvm::Function*>(&unit)) function = *own;
    if (const auto* loop = llvm::any_cast<const llvm::Loop*>(&unit))
      function = (*loop)->getHeader()->getParent();
    running_ =
        watched == models::kWatchedPasses.end() || function == nullptr
            ? nullptr
            : &RecordOf(*function).passes.values.at(watched - models::kWatchedPasses.begin());
  }

  void AfterPass(const llvm::PreservedAnalyses& preserved) {
    if (running_ != nullptr && !preserved.areAllPreserved()) ++*running_;
    running_ = nullptr;
  }

  void NoteAdvice(llvm::CallBase& call, bool inlines, llvm::FunctionAnalysisManager& analyses) {
    llvm::Function& function = *call.getCalledFunction();
    if (&function == call.getCaller()) return;
    Record& callee = RecordOf(function);
    auto& calls = callee.calls;
    if (callee.callers.empty()) {
      Describe(function, callee);
      calls["IsAddressTaken"] += function.hasAddressTaken();
      calls["HasInlineHint"] += function.hasFnAttribute(llvm::Attribute::InlineHint);
      calls["LeastCost"] = calls["SmallestCaller"] = kLargestCount;
    }
    callee.callers.insert(plan::PipelineName(call.getCaller()->getName()));
    if (callee.estimates < kMostEstimates) Estimate(call, analyses, callee);
    ++(inlines ? calls["Inlined"] : calls["Declined"]);
    calls["ConstantArguments"] += llvm::count_if(call.args(), llvm::IsaPred<llvm::Constant>);
    calls["StackAddressArguments"] += llvm::count_if(call.args(), IsOnStack);
    calls["CallsBeforeReturn"] += IsBeforeItsReturn(call);
    calls["UnusedResults"] += call.use_empty() && !call.getType()->isVoidTy();
    calls["Invokes"] += llvm::isa<llvm::InvokeInst>(call);
    if (!inlines) return;
    Record& caller = RecordOf(*call.getCaller());
    caller.passes.Add(callee.passes);
    ++caller.passes["inline"];
    caller.inlined.insert(plan::PipelineName(function.getName()));
  }

  models::ProgramFeatures Finish() {
    models::ProgramFeatures program{.target = TargetFeatures(module_), .module = DescribeLeft()};
    for (auto& [name, record] : records_) {
      if (record.code.empty()) continue;
      models::FunctionFeatures& function = program.functions[name];
      function.code = std::move(record.code);
      function.is_left = record.is_left;
      if (record.callers.empty()) continue;
      function.callers.assign(record.callers.begin(), record.callers.end());
      record.calls["Callers"] = std::ssize(record.callers);
      record.calls["IsLeft"] += record.is_left;
      record.calls["MeanCost"] /= record.estimates;
      record.calls["MeanSaving"] /= record.estimates;
      AppendCounts(record.calls.values, function.calls);
    }
    for (const auto& [name, hosts] : HostsOfGone()) {
      if (hosts.size() == 1) program.functions.at(hosts.front()).family.push_back(name);
    }
    return program;
  }

 private:
  struct Record {
    models::RawFeatures code;
    models::Counts<models::kWatchedPasses> passes;
    models::Counts<models::kCallNames> calls;
    int64_t estimates = 0;
    int64_t instructions = 0;
    bool is_left = false;
    std::set<std::string> callers;
    std::set<std::string> inlined;
  };

  // By name, since passes replace functions.
  Record& RecordOf(const llvm::Function& function) {
    Record*& record = by_name_[function.getName()];
    if (record == nullptr) record = &records_[plan::PipelineName(function.getName())];
    return *record;
  }

  std::pair<models::FeatureCounts, BodyCounts> Describe(llvm::Function& function, Record& record) {
    const models::FeatureCounts general = CountFeatures(function, library_);
    const BodyCounts counts(function);
    record.instructions = general["Instructions"];
    record.code.clear();
    AppendCounts(general.values, record.code);
    AppendCounts(counts.kinds.values, record.code);
    AppendCounts(counts.body.values, record.code);
    AppendCounts(record.passes.values, record.code);
    return {general, counts};
  }

  static void Estimate(llvm::CallBase& call, llvm::FunctionAnalysisManager& analyses,
                       Record& callee) {
    const auto assumptions = [&](llvm::Function& function) -> llvm::AssumptionCache& {
      return analyses.getResult<llvm::AssumptionAnalysis>(function);
    };
    const int64_t whole = callee.instructions * llvm::InlineConstants::getInstrCost();
    const int64_t cost =
        llvm::getInliningCostEstimate(
            call, analyses.getResult<llvm::TargetIRAnalysis>(*call.getCalledFunction()),
            assumptions)
            .value_or(whole);
    const int64_t caller = call.getCaller()->getInstructionCount();
    auto& calls = callee.calls;
    ++callee.estimates;
    calls["LeastCost"] = std::min(calls["LeastCost"], cost + kCostOffset);
    calls.KeepLargest("MostCost", cost + kCostOffset);
    calls["MeanCost"] += cost + kCostOffset;
    calls["MeanSaving"] += whole - cost;
    calls["SmallestCaller"] = std::min(calls["SmallestCaller"], caller);
    calls.KeepLargest("LargestCaller", caller);
  }

  // Returns the module's features.
  models::RawFeatures DescribeLeft() {
    models::FeatureCounts total;
    models::Counts<models::kKindNames> kinds;
    models::Counts<models::kModuleNames> own;
    for (llvm::Function& function : module_) {
      if (function.isDeclarationForLinker()) continue;
      Record& record = RecordOf(function);
      record.is_left = true;
      const auto [general, counts] = Describe(function, record);
      AddFeatures(function, general, total);
      kinds.Add(counts.kinds);
      own["SmallFunctions"] += record.instructions <= kSmallFunction;
      own["LeafFunctions"] += counts.body["BlocksWithCalls"] == 0;
      own["SharedFunctions"] += counts.body["IsShared"];
    }
    for (const auto& [name, record] : records_) {
      own["Inlined"] += record.calls["Inlined"];
      own["Declined"] += record.calls["Declined"];
    }
    for (const llvm::GlobalVariable& variable : module_.globals()) {
      if (variable.hasInitializer() && !variable.getInitializer()->isNullValue())
        own["DataBytes"] += static_cast<int64_t>(
            module_.getDataLayout().getTypeAllocSize(variable.getValueType()).getKnownMinValue());
    }
    models::RawFeatures features;
    AppendCounts(total.values, features);
    AppendCounts(kinds.values, features);
    AppendCounts(own.values, features);
    return features;
  }

  // For each function that is gone, those that are left and have its code.
  std::map<std::string, std::vector<std::string>> HostsOfGone() const {
    std::map<std::string, std::vector<std::string>> hosts;
    for (const auto& [host, record] : records_) {
      if (!record.is_left) continue;
      for (std::vector open = {&record}; !open.empty();) {
        const Record* next = open.back();
        open.pop_back();
        for (const std::string& name : next->inlined) {
          if (records_.at(name).is_left) continue;
          std::vector<std::string>& known = hosts[name];
          // With two hosts it is in no family, and neither is what it has taken in.
          if (known.size() > 1 || (!known.empty() && known.back() == host)) continue;
          known.push_back(host);
          open.push_back(&records_.at(name));
        }
      }
    }
    return hosts;
  }

  llvm::Module& module_;
  llvm::TargetLibraryInfoImpl library_;
  std::map<std::string, Record> records_;
  llvm::StringMap<Record*> by_name_;
  int64_t* running_ = nullptr;  // The count of the pass that runs now.
};

namespace {

class WatchedAdvisor : public llvm::InlineAdvisor {
 public:
  static llvm::InlineAdvisor* Make(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
                                   llvm::InlineParams parameters, llvm::InlineContext context) {
    return new WatchedAdvisor(module, analyses, parameters, context);
  }

 private:
  WatchedAdvisor(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
                 const llvm::InlineParams& parameters, llvm::InlineContext context)
      : InlineAdvisor(module, analyses, context), usual_(module, analyses, parameters, context) {}

  std::unique_ptr<llvm::InlineAdvice> getAdviceImpl(llvm::CallBase& call) override {
    std::unique_ptr<llvm::InlineAdvice> advice = usual_.getAdvice(call);
    if (getMandatoryKind(call, FAM, getCallerORE(call)) == MandatoryInliningKind::NotMandatory)
      recording->NoteAdvice(call, advice->isInliningRecommended(), FAM);
    return advice;
  }

  llvm::DefaultInlineAdvisor usual_;
};

}  // namespace

FeatureRecorder::FeatureRecorder(llvm::Module& module) : state_(std::make_unique<State>(module)) {
  recording = state_.get();
}

FeatureRecorder::~FeatureRecorder() { recording = nullptr; }

void FeatureRecorder::Watch(PassSetup& setup) {
  llvm::PassInstrumentationCallbacks& callbacks = setup.instrumentation;
  callbacks.registerBeforeNonSkippedPassCallback([&](llvm::StringRef type, const llvm::Any& unit) {
    state_->BeforePass(callbacks.getPassNameForClassName(type), unit);
  });
  callbacks.registerAfterPassCallback(
      [this](llvm::StringRef, const llvm::Any&, const llvm::PreservedAnalyses& preserved) {
        state_->AfterPass(preserved);
      });
  callbacks.registerAfterPassInvalidatedCallback(
      [this](llvm::StringRef, const llvm::PreservedAnalyses& preserved) {
        state_->AfterPass(preserved);
      });
  setup.module_analyses.registerPass(
      [] { return llvm::PluginInlineAdvisorAnalysis(WatchedAdvisor::Make); });
}

models::ProgramFeatures FeatureRecorder::Finish() { return state_->Finish(); }

models::ProgramFeatures FeaturesOf(const llvm::Module& module) {
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  const DiagnosticListener silence(copy->getContext());
  FeatureRecorder recorder(*copy);
  const PassContext no_options;
  Reference{llvm::OptimizationLevel::Oz, &no_options, &recorder}.Run(*copy);
  return recorder.Finish();
}

}  // namespace passgym::service
