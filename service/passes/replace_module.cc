#include "service/passes/replace_module.h"

namespace passgym::service {

void Empty(llvm::Module& module) {
  module.dropAllReferences();
  std::vector<llvm::GlobalValue*> symbols;
  for (llvm::GlobalValue& symbol : module.global_values()) symbols.push_back(&symbol);
  for (llvm::GlobalValue* symbol : symbols) {
    symbol->removeDeadConstantUsers();
    symbol->eraseFromParent();
  }
  for (llvm::NamedMDNode& list : llvm::make_early_inc_range(module.named_metadata()))
    list.eraseFromParent();
}

// Module's own move assignment leaves the comdats and the index of named metadata behind.
void MoveContent(llvm::Module& from, llvm::Module& to) {
  for (llvm::GlobalObject& object : from.global_objects()) {
    const llvm::Comdat* old = object.getComdat();
    if (old == nullptr) continue;
    object.setComdat(to.getOrInsertComdat(old->getName()));
    object.getComdat()->setSelectionKind(old->getSelectionKind());
  }
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(from.globals())) {
    variable.removeFromParent();
    to.insertGlobalVariable(&variable);
  }
  to.getFunctionList().splice(to.end(), from.getFunctionList());
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(from.aliases())) {
    alias.removeFromParent();
    to.insertAlias(&alias);
  }
  for (llvm::GlobalIFunc& ifunc : llvm::make_early_inc_range(from.ifuncs())) {
    ifunc.removeFromParent();
    to.insertIFunc(&ifunc);
  }
  for (llvm::NamedMDNode& list : from.named_metadata()) {
    llvm::NamedMDNode* copy = to.getOrInsertNamedMetadata(list.getName());
    for (llvm::MDNode* node : list.operands()) copy->addOperand(node);
  }
  to.setModuleInlineAsm(from.getModuleInlineAsm());
}

}  // namespace passgym::service
