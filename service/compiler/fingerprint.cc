#include "service/compiler/fingerprint.h"

#include <utility>

#include "service/compiler/places.h"
#include "service/compiler/snapshot.h"
#include "service/compiler/tracked_body.h"
#include "service/compiler/value_hasher.h"
#include "service/compiler/words.h"

namespace passgym::service {

using llvm::dyn_cast;

class Fingerprinter::Walk {
 public:
  explicit Walk(llvm::Module& module) : module_(module), hash_(module) {}

  Fingerprint Take() {
    Fingerprint print;
    print.functions.reserve(module_.size());
    UpdateBodies();
    hash_.Start();
    for (const llvm::GlobalValue& global : module_.global_values()) {
      if (!llvm::isa<llvm::Function>(global)) AddGlobal(global);
    }
    AddModuleFields();
    content_.Add(print.variables = words_.Finish());

    for (llvm::Function& function : module_) {
      AddGlobal(function);
      print.functions.push_back({&function, function.getAttributes(), words_.Finish()});
      content_.Add(print.functions.back().header);
      content_.Add(hash_.Of(function.getAttributes()));
    }
    content_.Add(print.globals = content_.Finish());

    for (Fingerprint::Function& entry : print.functions) {
      if (entry.function->isDeclaration()) continue;
      const TrackedBody& body = *bodies_.find(entry.function)->second;
      print.instructions += body.instructions();
      content_.Add(entry.body = body.Hash(*entry.function, hash_, words_));
      hidden_.Add(entry.hidden = body.use_order());
    }
    for (const llvm::Constant* constant : hash_.composite_constants()) AddUsers(*constant);
    hidden_.Add(NameCounter(module_));
    print.content = content_.Finish();
    print.hidden = hidden_.Finish();
    return print;
  }

 private:
  using Bodies = llvm::DenseMap<const llvm::Function*, std::unique_ptr<TrackedBody>>;

  // Also gives every instruction its place, and forgets the functions that are gone.
  void UpdateBodies() {
    Bodies bodies(bodies_.size());
    for (const llvm::Function& function : module_) {
      if (function.isDeclaration()) continue;
      std::unique_ptr<TrackedBody>& body = bodies[&function] = std::move(bodies_[&function]);
      if (body == nullptr) body = std::make_unique<TrackedBody>();
      body->Update(function, hash_, scratch_);
    }
    bodies_ = std::move(bodies);
  }

  void AddModuleFields() {
    hash_.Enter(nullptr);
    words_.Add(HashText(module_.getModuleInlineAsm()), HashText(module_.getSourceFileName()),
               HashText(module_.getDataLayoutStr()), HashText(module_.getTargetTriple().str()));
    for (const llvm::NamedMDNode& list : module_.named_metadata()) {
      words_.Add(HashText(list.getName()), list.getNumOperands());
      for (const llvm::MDNode* node : list.operands()) words_.Add(hash_.OfRoot(*node));
    }
  }

  void AddGlobal(const llvm::GlobalValue& global) {
    hash_.Enter(&global);
    words_.Add(hash_.Of(&global), global.getValueID(), hash_.Of(global.getValueType()),
               global.getAddressSpace(), global.getLinkage(), global.getVisibility(),
               global.getUnnamedAddr(), global.getDLLStorageClass(), global.getThreadLocalMode(),
               global.isDSOLocal(), global.isDeclaration(), global.hasSanitizerMetadata(),
               HashText(global.getPartition()));
    // The initialiser, the aliasee, or a function's personality, prefix and prologue.
    words_.Add(global.getNumOperands());
    for (const llvm::Value* operand : global.operand_values()) words_.Add(hash_.Of(operand));
    AddUsers(global);

    const auto* object = dyn_cast<llvm::GlobalObject>(&global);
    if (object == nullptr) return;
    words_.Add(HashText(object->getSection()), object->hasComdat());
    if (const llvm::Comdat* comdat = object->getComdat()) {
      words_.Add(HashText(comdat->getName()), comdat->getSelectionKind());
    }
    attachments_.clear();
    object->getAllMetadata(attachments_);
    AddAttachments();
    if (const auto* function = dyn_cast<llvm::Function>(object)) {
      words_.Add(llvm::encode(function->getAlign()), function->getCallingConv(),
                 function->hasGC() ? HashText(function->getGC()) : 0);
    } else if (const auto* variable = dyn_cast<llvm::GlobalVariable>(object)) {
      words_.Add(llvm::encode(variable->getAlign()), variable->isConstant(),
                 variable->isExternallyInitialized(), variable->getCodeModelRaw(),
                 hash_.Of(variable->getAttributes()));
    }
  }

  void AddAttachments() {
    words_.Add(attachments_.size());
    for (const auto& [kind, node] : attachments_) words_.Add(kind, hash_.Of(node));
  }

  // Dead constants use a constant too, but bitcode does not keep them.
  void AddUsers(const llvm::Constant& constant) {
    const llvm::Function* last = nullptr;
    for (const llvm::Use& use : constant.uses()) {
      const auto* user = dyn_cast<llvm::Instruction>(use.getUser());
      const llvm::Function* owner = user != nullptr ? OwnerOf(*user) : nullptr;
      if (owner == nullptr) continue;
      if (std::exchange(last, owner) != owner) hidden_.Add(hash_.Of(owner));
      hidden_.Add(PlaceOf(*user, use));
    }
  }

  llvm::Module& module_;
  ValueHasher hash_;
  Bodies bodies_;
  TrackedBody::Scratch scratch_;
  Words words_;
  Words content_;
  Words hidden_;
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attachments_;
};

Fingerprinter::Fingerprinter(llvm::Module& module) : walk_(std::make_unique<Walk>(module)) {}

Fingerprinter::~Fingerprinter() = default;

Fingerprint Fingerprinter::Take() { return walk_->Take(); }

}  // namespace passgym::service
