#include "service/passes/apart.h"

#include <fnmatch.h>

#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "service/passes/contract/guarded_passes.h"
#include "service/passes/parameters.h"

namespace passgym::service {
namespace {

using llvm::Attribute;
using llvm::GlobalValue;
using Words = std::vector<std::string>;

llvm::StringRef NameOf(llvm::StringRef option) { return option.split('=').first; }

llvm::cl::Option* Find(llvm::StringRef option) {
  return llvm::cl::getRegisteredOptions().lookup(NameOf(option));
}

// Each of the `names` gets its value from `options`, or else its default.
void SetOptions(const Words& names, const Words& options) {
  for (const std::string& name : names) {
    llvm::cl::Option& option = *Find(name);
    option.reset();
    for (const llvm::StringRef text : options) {
      if (Find(text) == &option && option.addOccurrence(0, NameOf(text), text.split('=').second))
        llvm::reportFatalUsageError("LLVM refuses the option -" + text);
    }
  }
}

bool Matches(const llvm::Function& function, const Words& patterns) {
  const std::string name = function.getName().str();
  std::string readable;
  llvm::nonMicrosoftDemangle(name, readable, /*CanHaveLeadingDot=*/true, /*ParseParams=*/false);
  return llvm::any_of(patterns, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
           (!readable.empty() && fnmatch(pattern.c_str(), readable.c_str(), 0) == 0);
  });
}

bool HasLabelValues(const llvm::Function& function) {
  return llvm::any_of(function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken));
}

// Whether its content may be relied on, though the module keeps the real one.
bool IsKnown(const GlobalValue* value) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value))
    return variable->isConstant() && variable->hasDefinitiveInitializer();
  const auto* function = llvm::dyn_cast<llvm::Function>(value);
  return function != nullptr && !function->isInterposable() && !HasLabelValues(*function);
}

// Whether a copy is as good as the original.
bool MayCopy(const GlobalValue& value) {
  if (!value.hasLocalLinkage() || !IsKnown(&value)) return false;
  const auto* function = llvm::dyn_cast<llvm::Function>(&value);
  return function != nullptr ? !function->hasAddressTaken() : value.hasGlobalUnnamedAddr();
}

// In it, whatever is not local stands for the module's value of the same name.
std::unique_ptr<llvm::Module> CutOut(llvm::Module& module, const llvm::StringSet<>& chosen) {
  for (GlobalValue& value : module.global_values()) {
    if (!value.hasName()) value.setName("passgym.unnamed");
  }
  llvm::ValueToValueMapTy copies;
  std::unique_ptr<llvm::Module> part = llvm::CloneModule(module, copies, [&](const auto* value) {
    return chosen.contains(value->getName()) || IsKnown(value);
  });
  for (const llvm::GlobalObject& original : module.global_objects()) {
    auto& copy = *llvm::cast<llvm::GlobalObject>(copies[&original]);
    copy.setComdat(nullptr);
    if (chosen.contains(copy.getName())) {
      copy.setLinkage(original.isWeakForLinker()
                          ? GlobalValue::getWeakLinkage(!original.isInterposable())
                          : GlobalValue::ExternalLinkage);
    } else if (llvm::isa<llvm::GlobalIFunc>(copy)) {
      copy.setLinkage(GlobalValue::ExternalLinkage);
    } else if (!copy.isDeclaration() && !MayCopy(original)) {
      copy.setLinkage(GlobalValue::AvailableExternallyLinkage);
    }
  }
  return part;
}

void SetAside(llvm::Function& function) {
  if (function.isDeclaration() || function.hasOptNone()) return;
  function.addFnAttr(kIsApart);
  if (function.hasFnAttribute(Attribute::AlwaysInline)) return;
  // `optnone` cannot stand beside these two.
  std::string hidden;
  for (const auto kind : {Attribute::MinSize, Attribute::OptimizeForSize}) {
    if (function.hasFnAttribute(kind)) hidden += Attribute::getNameFromAttrKind(kind).str() + ";";
    function.removeFnAttr(kind);
  }
  function.addFnAttr(kIsApart, hidden);
  function.addFnAttr(Attribute::OptimizeNone);
  function.addFnAttr(Attribute::NoInline);
}

void MoveInto(llvm::Module& module, GlobalValue& value) {
  value.removeFromParent();
  if (auto* function = llvm::dyn_cast<llvm::Function>(&value)) {
    module.getFunctionList().push_back(function);
    SetAside(*function);
  } else if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value)) {
    module.insertGlobalVariable(variable);
  } else {
    module.insertAlias(llvm::cast<llvm::GlobalAlias>(&value));
  }
}

void PutBack(llvm::Module& part, llvm::Module& module, const llvm::StringSet<>& chosen) {
  // All are looked up first, since a private copy that moves may take another's name.
  std::vector<std::pair<GlobalValue*, GlobalValue*>> pairs;
  for (GlobalValue& value : part.global_values()) {
    pairs.emplace_back(&value,
                       value.hasLocalLinkage() ? nullptr : module.getNamedValue(value.getName()));
  }
  for (const auto& [value, original] : pairs) {
    if (original == nullptr) {
      MoveInto(module, *value);
    } else if (chosen.contains(value->getName())) {
      MoveInto(module, *value);
      value->setLinkage(original->getLinkage());
      llvm::cast<llvm::Function>(value)->setComdat(original->getComdat());
      value->takeName(original);
      original->replaceAllUsesWith(value);
      original->eraseFromParent();
    } else {
      value->replaceAllUsesWith(original);
    }
  }
  for (llvm::DICompileUnit* unit : part.debug_compile_units())
    module.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(unit);
}

}  // namespace

std::optional<ApartPass> ApartPass::Parse(llvm::StringRef parameters, std::string passes,
                                          llvm::PassBuilder& builder) {
  ApartPass pass{.passes = std::move(passes), .builder = &builder};
  for (Words* list : {&pass.patterns, &pass.options, &pass.outer_options}) {
    const auto [first, rest] = parameters.split('|');
    for (const llvm::StringRef piece : Pieces(first, ';')) list->push_back(piece.str());
    parameters = rest;
  }
  return llvm::all_of(pass.options, Find) ? std::optional(pass) : std::nullopt;
}

llvm::PreservedAnalyses ApartPass::run(llvm::Module& module,
                                       llvm::ModuleAnalysisManager& analyses) const {
  llvm::StringSet<> chosen;
  for (const llvm::Function& function : module) {
    if (function.isDeclarationForLinker() || function.hasOptNone() || !Matches(function, patterns))
      continue;
    if (HasLabelValues(function)) {
      llvm::reportFatalUsageError(
          function.getName() + " takes the address of a label, so it cannot have its own passes");
    }
    chosen.insert(function.getName());
  }
  if (chosen.empty()) return llvm::PreservedAnalyses::all();

  const std::unique_ptr<llvm::Module> part = CutOut(module, chosen);
  if (PassContext{.options = options}.Sets("slp-threshold")) KeepFloatsOffNeon(*part);
  SetOptions(options, options);  // Some are read as a pass is made.
  llvm::ModulePassManager manager;
  manager.addPass(llvm::GlobalDCEPass());
  if (llvm::Error error = builder->parsePassPipeline(manager, passes))
    llvm::reportFatalUsageError(std::move(error));
  manager.addPass(llvm::GlobalDCEPass());
  manager.run(*part, analyses);
  analyses.clear(*part, part->getName());
  SetOptions(options, outer_options);
  PutBack(*part, module, chosen);
  return llvm::PreservedAnalyses::none();
}

std::optional<RejoinPass> RejoinPass::Parse(llvm::StringRef parameters) {
  return parameters.empty() ? std::optional(RejoinPass()) : std::nullopt;
}

llvm::PreservedAnalyses RejoinPass::run(llvm::Module& module,
                                        llvm::ModuleAnalysisManager& /*analyses*/) {
  for (llvm::Function& function : module) {
    if (!function.hasFnAttribute(kIsApart)) continue;
    for (const llvm::StringRef name :
         Pieces(function.getFnAttribute(kIsApart).getValueAsString(), ';'))
      function.addFnAttr(Attribute::getAttrKindFromName(name));
    function.removeFnAttr(kIsApart);
    function.removeFnAttr(Attribute::OptimizeNone);
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
