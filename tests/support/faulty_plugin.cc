// Passes that misbehave in every way that passgym must survive, and two that are useful.

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

namespace {

using Action = void (*)(llvm::Module&);

llvm::BasicBlock& FirstBlock(llvm::Module& module) {
  return llvm::find_if(module, [](auto& function) { return !function.isDeclaration(); })->front();
}

void AddGlobal(llvm::Module& module, uint64_t value) {
  llvm::Type* type = llvm::Type::getInt64Ty(module.getContext());
  new llvm::GlobalVariable(module, type, true, llvm::GlobalValue::ExternalLinkage,
                           llvm::ConstantInt::get(type, value), "mark");
}

void Hang(llvm::Module&) {
  while (true) pause();
}

void Hog(llvm::Module& module) {
  constexpr size_t kChunk = 16 << 20;
  for (int i = 0; i < 256; ++i) {
    void* volatile chunk = std::malloc(kChunk);
    std::memset(chunk, 1, kChunk);
  }
  Hang(module);
}

void Grow(llvm::Module& module) {
  for (int i = 0; i < 50'000; ++i) {
    new llvm::FenceInst(module.getContext(), llvm::AtomicOrdering::Acquire, llvm::SyncScope::System,
                        FirstBlock(module).begin());
  }
}

// Leaves a block that goes on after its terminator.
void Break(llvm::Module& module) {
  new llvm::UnreachableInst(module.getContext(), FirstBlock(module).begin());
}

// Gives the first function, which returns nothing, a body of one empty block.
llvm::IRBuilder<> Gut(llvm::Module& module) {
  llvm::Function& function = *FirstBlock(module).getParent();
  function.dropAllReferences();
  return llvm::IRBuilder<>(llvm::BasicBlock::Create(module.getContext(), "", &function));
}

void Trap(llvm::Module& module) {
  llvm::IRBuilder<> builder = Gut(module);
  builder.CreateIntrinsic(llvm::Intrinsic::trap, {});
  builder.CreateUnreachable();
}

void Spin(llvm::Module& module) {
  llvm::IRBuilder<> builder = Gut(module);
  auto* loop =
      llvm::BasicBlock::Create(module.getContext(), "", builder.GetInsertBlock()->getParent());
  builder.CreateBr(loop);
  llvm::IRBuilder<>(loop).CreateBr(loop);
}

const std::map<std::string, Action> kActions = {
    {"test-return", [](llvm::Module& module) { Gut(module).CreateRetVoid(); }},
    {"test-trap", Trap},
    {"test-spin", Spin},
    {"test-crash", [](llvm::Module&) { std::abort(); }},
    {"test-exit", [](llvm::Module&) { _exit(0); }},
    {"test-fatal", [](llvm::Module&) { llvm::report_fatal_error("out of ideas"); }},
    {"test-error", [](llvm::Module& module) { module.getContext().emitError("cannot go on"); }},
    {"test-hang", Hang},
    {"test-hog", Hog},
    {"test-grow", Grow},
    {"test-break", Break},
    {"test-bad-assembly", [](llvm::Module& module) { module.setModuleInlineAsm("nonsense"); }},
    {"test-print", [](llvm::Module&) { llvm::outs() << "chatter\n", llvm::outs().flush(); }},
    {"test-mark", [](llvm::Module& module) { AddGlobal(module, 7); }},
    {"test-mark-process", [](llvm::Module& module) { AddGlobal(module, getpid()); }},
};

struct Pass : llvm::PassInfoMixin<Pass> {
  explicit Pass(Action action) : action(action) {}

  // Claims to have changed nothing, as some real passes wrongly do.
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    action(module);
    return llvm::PreservedAnalyses::all();
  }

  Action action;
};

// Has a function return 0, and do nothing else.
struct EmptyPass : llvm::PassInfoMixin<EmptyPass> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&) {
    function.dropAllReferences();
    llvm::IRBuilder<>(llvm::BasicBlock::Create(function.getContext(), "", &function))
        .CreateRet(llvm::Constant::getNullValue(function.getReturnType()));
    return llvm::PreservedAnalyses::none();
  }
};

void Register(llvm::PassBuilder& builder) {
  builder.registerPipelineParsingCallback([](llvm::StringRef name,
                                             llvm::FunctionPassManager& passes,
                                             llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
    if (name == "test-empty") passes.addPass(EmptyPass());
    return name == "test-empty";
  });
  builder.registerPipelineParsingCallback([](llvm::StringRef name, llvm::ModulePassManager& passes,
                                             llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
    const auto found = kActions.find(name.str());
    if (found != kActions.end()) passes.addPass(Pass(found->second));
    return found != kActions.end();
  });
}

}  // namespace

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "faulty", "1", Register};
}
