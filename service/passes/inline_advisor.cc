#include "service/passes/inline_advisor.h"

#include <map>
#include <memory>
#include <utility>

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/InlineAdvisor.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ReplayInlineAdvisor.h>
#include <llvm/Analysis/TargetTransformInfo.h>

#include "service/passes/contract/required_inlining.h"
#include "service/passes/contract/tail_calls.h"
#include "service/passes/inline_hints.h"

namespace passgym::service {
namespace {

constexpr const char* kSiteMetadata = "passgym.site";
constexpr llvm::StringLiteral kCallLead = ":call:";

// Saying yes to every call can double the code at each level of calls. Against the heuristic, the
// module may grow by this many times its instructions, and by this many more.
constexpr size_t kMostGrowth = 3;
constexpr size_t kSpareInstructions = 1000;

llvm::Function* DefinedCallee(const llvm::CallBase& call) {
  llvm::Function* callee = call.getCalledFunction();
  return callee != nullptr && !callee->isDeclaration() ? callee : nullptr;
}

llvm::StringRef SiteOn(const llvm::CallBase& call) {
  const llvm::MDNode* node = call.getMetadata(kSiteMetadata);
  const auto* text = node != nullptr && node->getNumOperands() == 1
                         ? llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(0))
                         : nullptr;
  return text != nullptr ? text->getString() : "";
}

void PutSiteOn(llvm::CallBase& call, const std::string& site) {
  llvm::LLVMContext& context = call.getContext();
  call.setMetadata(kSiteMetadata, llvm::MDNode::get(context, llvm::MDString::get(context, site)));
}

class CallNames {
 public:
  explicit CallNames(llvm::Module& module) {
    for (llvm::Function& caller : module) {
      for (const llvm::CallBase* call : CallsIn(caller)) {
        const auto [lead, digits] = SiteOn(*call).rsplit(':');
        int number = 0;
        if (!digits.getAsInteger(10, number)) counts_[lead] = std::max(counts_[lead], number);
      }
    }
  }

  std::string Of(llvm::CallBase& call) {
    const std::string lead = LeadOf(*call.getCaller());
    if (!SiteOn(call).starts_with(lead)) {
      const std::string calls = lead + plan::PipelineName(DefinedCallee(call)->getName());
      PutSiteOn(call, calls + ":" + std::to_string(++counts_[calls]));
    }
    return SiteOn(call).str();
  }

  void NameAll(llvm::Function& caller) {
    for (llvm::CallBase* call : CallsIn(caller)) {
      if (DefinedCallee(*call) != nullptr) Of(*call);
    }
  }

  // After NameAll and the inlining of `site`, the calls with another function's name are its
  // copies.
  static void NameCopies(llvm::Function& caller, const std::string& site) {
    const std::string lead = LeadOf(caller);
    for (llvm::CallBase* call : CallsIn(caller)) {
      const llvm::StringRef old = SiteOn(*call);
      if (!old.empty() && !old.starts_with(lead))
        PutSiteOn(*call, site + ":" + old.split(kCallLead).second.str());
    }
  }

 private:
  static std::string LeadOf(const llvm::Function& caller) {
    return plan::PipelineName(caller.getName()) + kCallLead.str();
  }

  llvm::StringMap<int> counts_;  // By the site's name up to its number.
};

// Passes the outcome on to the heuristic's advice, which writes the remarks.
class NamingAdvice : public llvm::InlineAdvice {
 public:
  NamingAdvice(llvm::InlineAdvisor* advisor, llvm::CallBase& call,
               llvm::OptimizationRemarkEmitter& remarks, bool answer, std::string site,
               std::unique_ptr<llvm::InlineAdvice> usual)
      : InlineAdvice(advisor, call, remarks, answer),
        site_(std::move(site)),
        usual_(std::move(usual)) {}

 private:
  void recordInliningImpl() override {
    CallNames::NameCopies(*Caller, site_);
    if (usual_->isInliningRecommended()) return usual_->recordInlining();
    usual_->recordUnattemptedInlining();
    llvm::emitInlinedInto(ORE, DLoc, Block, *Callee, *Caller, /*IsMandatory=*/false);
  }
  void recordInliningWithCalleeDeletedImpl() override { recordInliningImpl(); }
  void recordUnsuccessfulInliningImpl(const llvm::InlineResult& /*result*/) override {
    usual_->recordUnattemptedInlining();
  }
  void recordUnattemptedInliningImpl() override { usual_->recordUnattemptedInlining(); }

  std::string site_;
  std::unique_ptr<llvm::InlineAdvice> usual_;
};

// It is LLVM's heuristic until it is told to follow a plan.
class PlanAdvisor : public llvm::InlineAdvisor {
 public:
  static llvm::InlineAdvisor* Make(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
                                   llvm::InlineParams parameters, llvm::InlineContext context) {
    return new PlanAdvisor(module, analyses, parameters, context);
  }

  void Follow(const SiteSet& yes, const SiteSet& no, const PassContext& context) {
    yes_ = &yes;
    no_ = &no;
    context_ = &context;
  }

  void onPassEntry(llvm::LazyCallGraph::SCC* /*component*/) override {
    if (context_ == nullptr || names_) return;
    names_.emplace(M);
    required_ = MustBeInlined(M);
    room_ = kMostGrowth * M.getInstructionCount() + kSpareInstructions;
    if (context_->on_inlining_query) MeasureHeights();
  }

 private:
  PlanAdvisor(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
              const llvm::InlineParams& parameters, llvm::InlineContext context)
      : InlineAdvisor(module, analyses, context),
        heuristic_(module, analyses, parameters, context) {}

  std::unique_ptr<llvm::InlineAdvice> getAdviceImpl(llvm::CallBase& call) override {
    std::unique_ptr<llvm::InlineAdvice> usual = heuristic_.getAdvice(call);
    if (!names_) return usual;
    const std::string site = names_->Of(call);
    const bool answer = Decide(call, site, usual->isInliningRecommended());
    if (answer) names_->NameAll(*call.getCaller());
    if (answer && !usual->isInliningRecommended())
      room_ -= call.getCalledFunction()->getInstructionCount();
    return std::make_unique<NamingAdvice>(this, call, getCallerORE(call), answer, site,
                                          std::move(usual));
  }

  bool Decide(llvm::CallBase& call, const std::string& site, bool usual) {
    bool answer = yes_->HasName(site) || (usual && !no_->HasName(site));
    const auto& listener = context_->on_inlining_query;
    if ((answer == usual && !listener) || !MayOverrule(call, usual)) return usual;
    if (!listener) return answer;
    // An answer that differs becomes the plan's, and so holds for later copies of that name.
    const auto [asked, is_new] = overruled_.try_emplace(site);
    if (is_new && listener({call, site, answer, heights_.lookup(call.getCaller()), FAM}) != answer)
      asked->second = !answer;
    return asked->second.value_or(answer);
  }

  bool MayOverrule(llvm::CallBase& call, bool usual) {
    llvm::Function& callee = *call.getCalledFunction();
    if (getMandatoryKind(call, FAM, getCallerORE(call)) != MandatoryInliningKind::NotMandatory)
      return false;
    if (usual) {
      return MayStayOutOfLine(callee, required_) && !IsPartOfCaller(&call) &&
             !JumpNeedsInlining(call) && !CaptureRulesOutJump(call);
    }
    const auto assumptions = [&](llvm::Function& function) -> llvm::AssumptionCache& {
      return FAM.getResult<llvm::AssumptionAnalysis>(function);
    };
    return callee.getInstructionCount() <= room_ && MayInline(call, callee, FAM) &&
           llvm::getInliningCostEstimate(call, FAM.getResult<llvm::TargetIRAnalysis>(callee),
                                         assumptions);
  }

  void MeasureHeights() {
    llvm::CallGraph graph(M);
    for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
      int height = 0;
      for (const llvm::CallGraphNode* caller : *component) {
        if (caller->getFunction() == nullptr) continue;
        for (const auto& [call, callee] : *caller) {
          const auto below = heights_.find(callee->getFunction());
          if (below != heights_.end()) height = std::max(height, below->second + 1);
        }
      }
      for (const llvm::CallGraphNode* node : *component) {
        const llvm::Function* function = node->getFunction();
        if (function != nullptr && !function->isDeclaration()) heights_[function] = height;
      }
    }
  }

  llvm::DefaultInlineAdvisor heuristic_;
  const SiteSet* yes_ = nullptr;
  const SiteSet* no_ = nullptr;
  const PassContext* context_ = nullptr;
  std::optional<CallNames> names_;
  FunctionGroup required_;
  size_t room_ = 0;
  llvm::DenseMap<const llvm::Function*, int> heights_;
  std::map<std::string, std::optional<bool>> overruled_;
};

}  // namespace

std::optional<NameCallsPass> NameCallsPass::Parse(llvm::StringRef parameters) {
  return parameters.empty() ? std::optional(NameCallsPass()) : std::nullopt;
}

llvm::PreservedAnalyses NameCallsPass::run(llvm::Module& module,
                                           llvm::ModuleAnalysisManager& /*analyses*/) {
  CallNames names(module);
  for (llvm::Function& caller : module) names.NameAll(caller);
  return llvm::PreservedAnalyses::all();
}

AdvisePass::AdvisePass(llvm::StringRef parameters, llvm::ModulePassManager passes,
                       PassContext& context)
    : yes_(parameters.split('|').first),
      no_(parameters.split('|').second),
      passes_(std::move(passes)),
      context_(&context) {}

llvm::PreservedAnalyses AdvisePass::run(llvm::Module& module,
                                        llvm::ModuleAnalysisManager& analyses) {
  using Plugged = llvm::PluginInlineAdvisorAnalysis;
  analyses.registerPass([] { return Plugged(PlanAdvisor::Make); });
  // Another plugin's advisor may have come first.
  if (analyses.getResult<Plugged>(module).Factory == PlanAdvisor::Make) {
    auto& holder = analyses.getResult<llvm::InlineAdvisorAnalysis>(module);
    // These are the settings of an inliner that has no advisor.
    holder.tryCreate(llvm::getInlineParams(), llvm::InliningAdvisorMode::Default, {},
                     {llvm::ThinOrFullLTOPhase::None, llvm::InlinePass::CGSCCInliner});
    static_cast<PlanAdvisor*>(holder.getAdvisor())->Follow(yes_, no_, *context_);
  }
  llvm::PreservedAnalyses preserved = passes_.run(module, analyses);
  preserved.abandon<llvm::InlineAdvisorAnalysis>();
  for (llvm::Function& caller : module) {
    for (llvm::CallBase* call : CallsIn(caller)) call->setMetadata(kSiteMetadata, nullptr);
  }
  return preserved;
}

}  // namespace passgym::service
