#include "service/passes/registry.h"

#include <optional>
#include <utility>

#include <llvm/Passes/PassBuilder.h>

#include "service/passes/fast_math.h"
#include "service/passes/loop_hints.h"
#include "service/passes/prepare.h"
#include "service/passes/profile.h"
#include "service/passes/sanitize.h"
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

}  // namespace

void RegisterOurPasses(llvm::PassBuilder& builder, OptionHandler on_option) {
  builder.registerPipelineParsingCallback(
      [on_option = std::move(on_option)](llvm::StringRef text, llvm::ModulePassManager& passes,
                                         Elements inner) {
        if (!inner.empty()) return false;
        if (const auto option = ParametersOf(text, "passgym-option")) return on_option(*option);
        return Add<PreparePass>(text, "passgym-prepare", passes) ||
               Add<FastMathPass>(text, "passgym-fast-math", passes) ||
               Add<SpecializePass>(text, "passgym-specialize", passes) ||
               Add<InstrumentPass>(text, "passgym-instrument", passes) ||
               Add<ProfilePass>(text, "passgym-profile", passes);
      });
  builder.registerPipelineParsingCallback(
      [](llvm::StringRef text, llvm::FunctionPassManager& passes, Elements inner) {
        return inner.empty() && (Add<LoopHintsPass>(text, "passgym-loops", passes) ||
                                 Add<SanitizePass>(text, "passgym-sanitize", passes));
      });
}

}  // namespace passgym
