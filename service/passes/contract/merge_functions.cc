#include "service/passes/contract/merge_functions.h"

#include <map>

#include <llvm/IR/StructuralHash.h>
#include <llvm/Transforms/IPO/MergeFunctions.h>
#include <llvm/Transforms/Utils/FunctionComparator.h>

#include "service/passes/contract/functions.h"

namespace passgym::service {
namespace {

// LLVM merges only functions with equal attributes. This one holds what else has to be equal.
constexpr const char* kIdentity = "passgym-identity";

bool MentionsAsData(const llvm::Value& value, const llvm::Function& function) {
  return llvm::any_of(value.uses(), [&](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    if (instruction == nullptr)
      return !llvm::isa<llvm::GlobalValue>(user) && MentionsAsData(*user, function);
    const auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
    return instruction->getFunction() == &function && (call == nullptr || !call->isCallee(&use));
  });
}

// LLVM takes two functions that each use their own address to be equal (llvm#213206). The others
// cannot be entered through a thunk, or are to stay as they are written.
bool IsUnique(const llvm::Function& function) {
  return MentionsAsData(function, function) || !HasUsualFrame(function) || SeesItsFrame(function) ||
         function.hasOptNone() || HasPrescribedCode(function) || function.hasPrefixData() ||
         function.hasPrologueData();
}

// LLVM does not compare the types for control-flow integrity (llvm#217629). Metadata is uniqued.
std::string MetadataOf(const llvm::Function& function, std::vector<const llvm::MDNode*>& seen) {
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attached;
  function.getAllMetadata(attached);
  std::string text;
  for (const auto& [kind, node] : attached) {
    if (kind == llvm::LLVMContext::MD_dbg || kind == llvm::LLVMContext::MD_prof) continue;
    if (!llvm::is_contained(seen, node)) seen.push_back(node);
    text += std::to_string(llvm::find(seen, node) - seen.begin()) + " ";
  }
  return text;
}

// Nor does it compare whether an address may wrap (llvm#219664).
std::string WrapFlagsOf(const llvm::Function& function) {
  std::string text;
  for (const llvm::Instruction& instruction : instructions(function)) {
    if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
      text += std::to_string(address->getNoWrapFlags().getRaw());
  }
  return text;
}

// Those that LLVM alone would merge with another.
std::vector<std::string> KeptApart(const std::map<llvm::Function*, std::string>& identities,
                                   llvm::Module& module) {
  std::multimap<llvm::stable_hash, llvm::Function*> earlier;
  std::vector<std::string> names;
  llvm::GlobalNumberState numbers;
  for (llvm::Function& function : module) {
    if (!identities.contains(&function)) continue;
    const llvm::stable_hash hash = llvm::StructuralHash(function);
    const auto is_twin = [&](const auto& other) {
      return identities.at(other.second) != identities.at(&function) &&
             llvm::FunctionComparator(&function, other.second, &numbers).compare() == 0;
    };
    if (llvm::any_of(llvm::make_range(earlier.equal_range(hash)), is_twin))
      names.push_back(function.getName().str());
    earlier.emplace(hash, &function);
  }
  return names;
}

}  // namespace

void MergeAlikeFunctions(llvm::Module& module, PassContext& context) {
  std::map<llvm::Function*, std::string> identities;
  std::vector<const llvm::MDNode*> metadata;
  for (llvm::Function& function : module) {
    if (function.isDeclarationForLinker()) continue;
    identities[&function] = IsUnique(function) || !function.hasName()
                                ? "unique " + std::to_string(identities.size())
                                : MetadataOf(function, metadata) + WrapFlagsOf(function);
  }
  context.NoteLeftOut("mergefunc", KeptApart(identities, module),
                      "it differs from its twin in a way that LLVM does not compare");

  // The linker or the loader may replace any that is not local, and must not replace its twin with
  // it. LLVM makes two weak functions thunks of one private body.
  std::vector<std::pair<std::string, llvm::GlobalValue::LinkageTypes>> exports;
  for (const auto& [function, identity] : identities) {
    function->addFnAttr(kIdentity, identity);
    if (function->hasLocalLinkage() || !function->hasName()) continue;
    exports.emplace_back(function->getName(), function->getLinkage());
    function->setLinkage(llvm::GlobalValue::WeakAnyLinkage);
  }
  llvm::MergeFunctionsPass::runOnModule(module);
  for (const auto& [name, linkage] : exports) module.getNamedValue(name)->setLinkage(linkage);
  for (llvm::Function& function : module) function.removeFnAttr(kIdentity);
}

}  // namespace passgym::service
