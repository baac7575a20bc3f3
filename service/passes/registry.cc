#include "service/passes/registry.h"

#include <optional>
#include <utility>

#include <llvm/Passes/PassBuilder.h>

#include "service/passes/apart.h"
#include "service/passes/attribute.h"
#include "service/passes/fast_math.h"
#include "service/passes/inline_hints.h"
#include "service/passes/loop_hints.h"
#include "service/passes/prepare.h"
#include "service/passes/profile.h"
#include "service/passes/sanitize.h"
#include "service/passes/scope.h"
#include "service/passes/specialize.h"

namespace passgym {
namespace {

using Elements = llvm::ArrayRef<llvm::PassBuilder::PipelineElement>;

std::optional<llvm::StringRef> ParametersOf(llvm::StringRef text, llvm::StringRef name) {
  if (!text.consume_front(name)) return std::nullopt;
  if (text.empty() || (text.consume_front("<") && text.consume_back(">"))) return text;
  return std::nullopt;
}

template <typename Pass, typename Manager>
bool Add(llvm::StringRef text, llvm::StringRef name, Manager& manager) {
  const std::optional<llvm::StringRef> parameters = ParametersOf(text, name);
  std::optional<Pass> pass = parameters ? Pass::Parse(*parameters) : std::nullopt;
  if (!pass) return false;
  manager.addPass(*std::move(pass));
  return true;
}

std::string TextOf(Elements elements) {
  std::string text;
  for (const auto& [name, inner] : elements) {
    text +=
        (text.empty() ? "" : ",") + name.str() + (inner.empty() ? "" : "(" + TextOf(inner) + ")");
  }
  return text;
}

// LLVM asks with no inner passes to learn what kind of pass a name is.
template <typename Manager>
bool AddScope(llvm::PassBuilder& builder, llvm::StringRef text, Elements inner, Manager& manager) {
  const std::optional<llvm::StringRef> only = ParametersOf(text, "passgym-only");
  const std::optional<llvm::StringRef> names = only ? only : ParametersOf(text, "passgym-except");
  if (!names) return false;
  Manager passes;
  if (!inner.empty() && llvm::errorToBool(builder.parsePassPipeline(passes, TextOf(inner))))
    return false;
  manager.addPass(ScopePass(FunctionSet(*names), only.has_value(), std::move(passes)));
  return true;
}

}  // namespace

void RegisterOurPasses(llvm::PassBuilder& builder, OptionHandler on_option) {
  builder.registerPipelineParsingCallback(
      [&builder, on_option = std::move(on_option)](
          llvm::StringRef text, llvm::ModulePassManager& passes, Elements inner) {
        if (const auto parameters = ParametersOf(text, "passgym-apart")) {
          const auto pass = ApartPass::Parse(*parameters, TextOf(inner), builder);
          if (pass) passes.addPass(ApartPass(*pass));
          return pass.has_value();
        }
        if (!inner.empty()) return false;
        if (const auto option = ParametersOf(text, "passgym-option")) return on_option(*option);
        return Add<PreparePass>(text, "passgym-prepare", passes) ||
               Add<FastMathPass>(text, "passgym-fast-math", passes) ||
               Add<AlwaysInlinePass>(text, "passgym-always-inline", passes) ||
               Add<NeverInlinePass>(text, "passgym-never-inline", passes) ||
               Add<InlineRequiredPass>(text, "passgym-inline-required", passes) ||
               Add<RejoinPass>(text, "passgym-rejoin", passes) ||
               Add<SpecializePass>(text, "passgym-specialize", passes) ||
               Add<InstrumentPass>(text, "passgym-instrument", passes) ||
               Add<ProfilePass>(text, "passgym-profile", passes);
      });
  builder.registerPipelineParsingCallback(
      [&builder](llvm::StringRef text, llvm::FunctionPassManager& passes, Elements inner) {
        if (AddScope(builder, text, inner, passes)) return true;
        return inner.empty() && (Add<AttributePass>(text, "passgym-attribute", passes) ||
                                 Add<LoopHintsPass>(text, "passgym-loops", passes) ||
                                 Add<SanitizePass>(text, "passgym-sanitize", passes));
      });
  builder.registerPipelineParsingCallback(
      [&builder](llvm::StringRef text, llvm::LoopPassManager& passes, Elements inner) {
        return AddScope(builder, text, inner, passes);
      });
}

}  // namespace passgym
