#include "service/compiler/slice.h"

#include <utility>

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

#include "service/api/slice.h"
#include "service/passes/contract/functions.h"
#include "service/passes/scope.h"

namespace passgym::service {
namespace {

// A declaration with this after a function's name has the function's inferred attributes.
constexpr const char* kSummarySuffix = ".passgym.summary";

struct SummarizePass : llvm::PassInfoMixin<SummarizePass> {
  // NOLINTNEXTLINE(readability-identifier-naming)
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    llvm::StripDebugInfo(module);
    const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
    passes.run(*copy, analyses);
    analyses.clear(*copy, copy->getName());
    for (const llvm::Function& after : *copy) {
      if (after.isDeclarationForLinker() || !after.hasName()) continue;
      llvm::Function* summary =
          llvm::Function::Create(after.getFunctionType(), llvm::GlobalValue::ExternalLinkage,
                                 after.getName() + kSummarySuffix, module);
      summary->setAttributes(after.getAttributes());
      summary->setCallingConv(after.getCallingConv());
    }
    for (llvm::GlobalVariable& variable : module.globals()) {
      llvm::GlobalStatus status;
      if (variable.hasLocalLinkage() && !llvm::GlobalStatus::analyzeGlobal(&variable, status) &&
          status.StoredType == llvm::GlobalStatus::NotStored)
        variable.setConstant(true);
    }
    return llvm::PreservedAnalyses::none();
  }

  llvm::ModulePassManager passes;
};

void MakeExternal(llvm::GlobalObject& global) {
  const bool is_local = global.isDSOLocal();
  global.setLinkage(llvm::GlobalValue::ExternalLinkage);
  global.setComdat(nullptr);
  global.setDSOLocal(is_local);
}

// The constant that every call passes, if there is one.
llvm::Constant* CommonArgument(llvm::ArrayRef<llvm::CallBase*> calls, unsigned place) {
  const auto argument = [place](const llvm::CallBase* call) {
    return place < call->arg_size() ? llvm::dyn_cast<llvm::Constant>(call->getArgOperand(place))
                                    : nullptr;
  };
  return !calls.empty() && llvm::all_equal(llvm::map_range(calls, argument))
             ? argument(calls.front())
             : nullptr;
}

// So that a local function still loses the arguments and the result that it would in the whole.
void CallFromOutside(llvm::Function& callee, llvm::IRBuilder<>& builder) {
  llvm::Value* memory = builder.GetInsertBlock()->getParent()->getArg(0);
  const llvm::SmallVector<llvm::CallBase*> calls = CallsTo(callee);
  llvm::SmallVector<llvm::Value*> arguments;
  for (const llvm::Argument& parameter : callee.args()) {
    llvm::Value* common = CommonArgument(calls, parameter.getArgNo());
    arguments.push_back(common != nullptr && common->getType() == parameter.getType()
                            ? common
                            : builder.CreateLoad(parameter.getType(), memory, /*isVolatile=*/true));
  }
  llvm::CallInst* call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  call->setAttributes(callee.getAttributes().removeFnAttributes(callee.getContext()));
  call->setIsNoInline();
  if (!call->getType()->isVoidTy() && !llvm::all_of(calls, std::mem_fn(&llvm::Value::use_empty)))
    builder.CreateStore(call, memory, /*isVolatile=*/true);
}

llvm::Function& AddOutsideCaller(llvm::ArrayRef<llvm::Function*> callees) {
  llvm::Module& module = *callees.front()->getParent();
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function& caller = *llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, /*isVarArg=*/false),
      llvm::GlobalValue::ExternalLinkage, kOutsideCaller, module);
  for (const llvm::Attribute attribute : callees.front()->getAttributes().getFnAttrs()) {
    if (attribute.isStringAttribute() || attribute.hasAttribute(llvm::Attribute::MinSize))
      caller.addFnAttr(attribute);
  }
  // Each call has a block of its own, since a callee may never return.
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", &caller));
  llvm::BasicBlock* end = llvm::BasicBlock::Create(module.getContext(), "", &caller);
  llvm::SwitchInst* choice = builder.CreateSwitch(
      builder.CreateLoad(builder.getInt32Ty(), caller.getArg(0), /*isVolatile=*/true), end);
  for (llvm::Function* callee : callees) {
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", &caller));
    choice->addCase(builder.getInt32(choice->getNumCases()), builder.GetInsertBlock());
    CallFromOutside(*callee, builder);
    builder.CreateBr(end);
  }
  builder.SetInsertPoint(end);
  builder.CreateRetVoid();
  return caller;
}

void DropBody(llvm::Function& function) {
  MakeExternal(function);
  function.deleteBody();
  const llvm::Function* summary =
      function.getParent()->getFunction((function.getName() + kSummarySuffix).str());
  if (summary == nullptr) return;
  llvm::LLVMContext& context = function.getContext();
  if (summary->getFunctionType() != function.getFunctionType()) {
    // These name parameters by their places.
    function.addFnAttrs(llvm::AttrBuilder(context, summary->getAttributes().getFnAttrs())
                            .removeAttribute(llvm::Attribute::AllocSize));
    return;
  }
  function.setAttributes(summary->getAttributes());
  for (llvm::CallBase* call : CallsTo(function)) call->setCallingConv(summary->getCallingConv());
  function.setCallingConv(summary->getCallingConv());
}

// An alias needs a definition, so it becomes a declaration of its own.
void DropAliases(llvm::Module& module) {
  std::vector<llvm::GlobalValue*> aliases;
  for (llvm::GlobalValue& global : module.global_values()) {
    if (llvm::isa<llvm::GlobalAlias, llvm::GlobalIFunc>(global)) aliases.push_back(&global);
  }
  for (llvm::GlobalValue* alias : aliases) {
    llvm::GlobalObject* declaration = nullptr;
    if (auto* type = llvm::dyn_cast<llvm::FunctionType>(alias->getValueType())) {
      declaration = llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage,
                                           alias->getAddressSpace(), "", &module);
    } else {
      declaration = new llvm::GlobalVariable(
          module, alias->getValueType(), /*isConstant=*/false, llvm::GlobalValue::ExternalLinkage,
          nullptr, "", nullptr, alias->getThreadLocalMode(), alias->getAddressSpace());
    }
    declaration->takeName(alias);
    declaration->setDSOLocal(alias->isDSOLocal());
    alias->replaceAllUsesWith(declaration);
    alias->eraseFromParent();
  }
}

struct SlicePass : llvm::PassInfoMixin<SlicePass> {
  // NOLINTNEXTLINE(readability-identifier-naming)
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const {
    std::vector<llvm::Function*> dropped;
    std::vector<llvm::Function*> called_from_outside;
    for (llvm::Function& function : module) {
      if (function.isDeclarationForLinker()) continue;
      if (!kept.Has(function)) {
        dropped.push_back(&function);
      } else if (function.hasLocalLinkage() && function.hasAddressTaken()) {
        MakeExternal(function);
      } else if (called.Has(function) && function.isDiscardableIfUnused()) {
        called_from_outside.push_back(&function);
      }
    }
    const auto is_sure_to_stay = [&](const llvm::Function& function) {
      return !function.isDeclarationForLinker() && kept.Has(function) &&
             (called.Has(function) || !function.isDiscardableIfUnused());
    };
    const bool has_several = llvm::count_if(module, is_sure_to_stay) > 1;
    for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals()))
      Detach(variable, has_several);
    if (!called_from_outside.empty()) AddOutsideCaller(called_from_outside);
    DropAliases(module);
    std::ranges::for_each(dropped, [](llvm::Function* function) { DropBody(*function); });
    module.setModuleInlineAsm("");
    analyses.invalidate(module, llvm::PreservedAnalyses::none());
    llvm::GlobalDCEPass().run(module, analyses);
    return llvm::PreservedAnalyses::none();
  }

  bool IsUsedOutside(const llvm::Value& value) const {
    return llvm::any_of(value.users(), [&](const llvm::User* user) {
      if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user))
        return !kept.Has(*instruction->getFunction());
      return llvm::isa<llvm::GlobalValue>(user) || IsUsedOutside(*user);
    });
  }

  // Dropped functions may read or write it. A constant keeps its value, for passes to fold. It
  // stays local only if one function alone can use it, since each that does is charged for its
  // bytes.
  void Detach(llvm::GlobalVariable& variable, bool has_several_functions) const {
    if (variable.hasAppendingLinkage()) return variable.eraseFromParent();
    if (variable.isDeclaration() || (variable.hasLocalLinkage() && !IsUsedOutside(variable) &&
                                     !(variable.isConstant() && has_several_functions)))
      return;
    const bool keeps_value = variable.isConstant() && variable.hasDefinitiveInitializer();
    MakeExternal(variable);
    if (keeps_value) return variable.setLinkage(llvm::GlobalValue::AvailableExternallyLinkage);
    variable.setInitializer(nullptr);
  }

  SiteSet kept;
  SiteSet called;
};

}  // namespace

void RegisterSlicePasses(llvm::PassBuilder& builder) {
  builder.registerPipelineParsingCallback(
      [&builder](llvm::StringRef text, llvm::ModulePassManager& passes, PipelineElements inner) {
        if (const auto parameters = ParametersOf(text, kSlicePass)) {
          const auto [kept, called] = parameters->split('|');
          passes.addPass(SlicePass{.kept = SiteSet(kept), .called = SiteSet(called)});
          return true;
        }
        SummarizePass pass;
        if (!ParametersOf(text, kSummarizePass) ||
            (!inner.empty() &&
             llvm::errorToBool(builder.parsePassPipeline(pass.passes, TextOf(inner)))))
          return false;
        passes.addPass(std::move(pass));
        return true;
      });
}

}  // namespace passgym::service
