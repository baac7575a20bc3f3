#include "service/passes/registry.h"

#include <optional>
#include <utility>

#include <llvm/Passes/PassBuilder.h>

#include "plan/lowering.h"
#include "plan/safe_passes.h"
#include "service/passes/apart.h"
#include "service/passes/attribute.h"
#include "service/passes/contract/conform.h"
#include "service/passes/contract/guarded_passes.h"
#include "service/passes/contract/protect.h"
#include "service/passes/contract/required_inlining.h"
#include "service/passes/fast_math.h"
#include "service/passes/inline_advisor.h"
#include "service/passes/inline_hints.h"
#include "service/passes/linked_calls.h"
#include "service/passes/loop_hints.h"
#include "service/passes/marked_loops.h"
#include "service/passes/outliner/outline_pass.h"
#include "service/passes/prepare.h"
#include "service/passes/profile.h"
#include "service/passes/sanitize.h"
#include "service/passes/scope.h"
#include "service/passes/specialize.h"

namespace passgym::service {
namespace {

template <typename Pass, typename Manager, typename... More>
bool Add(llvm::StringRef text, llvm::StringRef name, Manager& manager, More&&... more) {
  const std::optional<llvm::StringRef> parameters = ParametersOf(text, name);
  std::optional<Pass> pass = parameters ? Pass::Parse(*parameters, more...) : std::nullopt;
  if (!pass) return false;
  manager.addPass(*std::move(pass));
  return true;
}

// LLVM asks with no inner passes to learn what kind of pass a name is.
template <typename Manager>
bool AddScope(llvm::PassBuilder& builder, llvm::StringRef text, PipelineElements inner,
              Manager& manager) {
  const std::optional<llvm::StringRef> only = ParametersOf(text, "passgym-only");
  const std::optional<llvm::StringRef> names = only ? only : ParametersOf(text, "passgym-except");
  if (!names) return false;
  Manager passes;
  if (!inner.empty() && llvm::errorToBool(builder.parsePassPipeline(passes, TextOf(inner))))
    return false;
  manager.addPass(ScopePass(SiteSet(*names), only.has_value(), std::move(passes)));
  return true;
}

struct UnguardedPass : llvm::PassInfoMixin<UnguardedPass> {
  static std::optional<UnguardedPass> Parse(llvm::StringRef /*parameters*/) {
    return UnguardedPass();
  }
  // NOLINTNEXTLINE(readability-identifier-naming)
  static llvm::PreservedAnalyses run(llvm::Module& module,
                                     llvm::ModuleAnalysisManager& /*analyses*/) {
    module.getOrInsertNamedMetadata(kUnguarded)
        ->addOperand(llvm::MDNode::get(module.getContext(), {}));
    return llvm::PreservedAnalyses::all();
  }
};

}  // namespace

std::optional<llvm::StringRef> ParametersOf(llvm::StringRef text, llvm::StringRef name) {
  if (!text.consume_front(name)) return std::nullopt;
  if (text.empty() || (text.consume_front("<") && text.consume_back(">"))) return text;
  return std::nullopt;
}

std::string TextOf(PipelineElements elements) {
  std::string text;
  for (const auto& [name, inner] : elements) {
    text +=
        (text.empty() ? "" : ",") + name.str() + (inner.empty() ? "" : "(" + TextOf(inner) + ")");
  }
  return text;
}

void RegisterOurPasses(llvm::PassBuilder& builder, PassContext& context) {
  builder.registerPipelineParsingCallback([&builder, &context](llvm::StringRef text,
                                                               llvm::ModulePassManager& passes,
                                                               PipelineElements inner) {
    if (const auto parameters = ParametersOf(text, "passgym-apart")) {
      const auto pass = ApartPass::Parse(*parameters, TextOf(inner), builder);
      if (pass) passes.addPass(ApartPass(*pass));
      return pass.has_value();
    }
    if (const auto parameters = ParametersOf(text, plan::kAdvisePass)) {
      llvm::ModulePassManager advised;
      if (!inner.empty() && llvm::errorToBool(builder.parsePassPipeline(advised, TextOf(inner))))
        return false;
      passes.addPass(AdvisePass(*parameters, std::move(advised), context));
      return true;
    }
    if (!inner.empty()) return false;
    if (const auto option = ParametersOf(text, "passgym-option")) return context.on_option(*option);
    if (const auto pass = ParametersOf(text, plan::kGuardPass))
      return AddGuardedPass(*pass, builder, context, passes);
    return Add<ProtectPass>(text, plan::kProtectPass, passes, context) ||
           Add<ConformPass>(text, plan::kConformPass, passes, context) ||
           Add<ReferencePass>(text, "passgym-reference", passes, context) ||
           Add<UnguardedPass>(text, "passgym-unguarded", passes) ||
           Add<PreparePass>(text, "passgym-prepare", passes) ||
           Add<FastMathPass>(text, "passgym-fast-math", passes) ||
           Add<AlwaysInlinePass>(text, "passgym-always-inline", passes) ||
           Add<NeverInlinePass>(text, "passgym-never-inline", passes) ||
           Add<NameCallsPass>(text, plan::kNameCallsPass, passes) ||
           Add<MarkLoopsPass>(text, "passgym-rotate-loops", passes, false) ||
           Add<MarkLoopsPass>(text, "passgym-unroll-loops", passes, true) ||
           Add<InlineRequiredPass>(text, "passgym-inline-required", passes) ||
           Add<NoPltPass>(text, "passgym-no-plt", passes) ||
           Add<OutlinePass>(text, "passgym-outline", passes) ||
           Add<RejoinPass>(text, "passgym-rejoin", passes) ||
           Add<SpecializePass>(text, "passgym-specialize", passes) ||
           Add<InstrumentPass>(text, "passgym-instrument", passes) ||
           Add<ProfilePass>(text, "passgym-profile", passes);
  });
  builder.registerPipelineParsingCallback(
      [&builder, &context](llvm::StringRef text, llvm::CGSCCPassManager& passes, PipelineElements) {
        const auto pass = ParametersOf(text, plan::kGuardPass);
        llvm::FunctionPassManager inner;
        if (!pass || !AddGuardedPass(*pass, builder, context, inner)) return false;
        passes.addPass(llvm::createCGSCCToFunctionPassAdaptor(std::move(inner)));
        return true;
      });
  builder.registerPipelineParsingCallback([&builder, &context](llvm::StringRef text,
                                                               llvm::FunctionPassManager& passes,
                                                               PipelineElements inner) {
    if (AddScope(builder, text, inner, passes)) return true;
    if (const auto pass = ParametersOf(text, plan::kGuardPass))
      return AddGuardedPass(*pass, builder, context, passes);
    return inner.empty() && (Add<AttributePass>(text, "passgym-attribute", passes, context) ||
                             Add<LoopHintsPass>(text, "passgym-loops", passes) ||
                             Add<SanitizePass>(text, "passgym-sanitize", passes));
  });
  builder.registerPipelineParsingCallback([&builder, &context](llvm::StringRef text,
                                                               llvm::LoopPassManager& passes,
                                                               PipelineElements inner) {
    if (const auto pass = ParametersOf(text, plan::kGuardPass))
      return AddGuardedPass(*pass, context, passes);
    return AddScope(builder, text, inner, passes) ||
           Add<MarkedLoopPass>(text, "passgym-marked-loop", passes);
  });
}

}  // namespace passgym::service
