#include "service/compiler/fingerprint.h"

#include <llvm/IR/Instructions.h>

#include "service/compiler/snapshot.h"
#include "service/compiler/value_hasher.h"

namespace passgym {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

class Words {
 public:
  template <typename... Values>
  void Add(Values... values) {
    (words_.push_back(static_cast<uint64_t>(values)), ...);
  }

  // Also empties the list.
  Digest Finish() {
    const Digest digest =
        Digest::Of({reinterpret_cast<const char*>(words_.data()), words_.size_in_bytes()});
    words_.clear();
    return digest;
  }

 private:
  llvm::SmallVector<uint64_t, 0> words_;
};

}  // namespace

class Fingerprinter::Walk {
 public:
  explicit Walk(llvm::Module& module) : module_(module), hash_(module) {}

  Fingerprint Take() {
    Fingerprint print;
    print.instructions = hash_.Number();
    for (const llvm::GlobalValue& global : module_.global_values()) AddGlobal(global);
    AddModuleFields();
    const Digest globals = words_.Finish();

    Words content;
    content.Add(globals.low, globals.high);
    for (const llvm::Function& function : module_) {
      if (function.isDeclaration()) continue;
      AddBody(function);
      const Digest body = words_.Finish();
      content.Add(body.low, body.high);
      print.bodies.push_back({&function, body.low});
    }
    for (const llvm::Constant* constant : hash_.composite_constants()) AddUsers(*constant, hidden_);
    hidden_.Add(NameCounter(module_));
    print.content = content.Finish();
    print.hidden = hidden_.Finish();
    return print;
  }

 private:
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
    AddUsers(global, hidden_);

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
                 hash_.Of(function->getAttributes()),
                 function->hasGC() ? HashText(function->getGC()) : 0);
    } else if (const auto* variable = dyn_cast<llvm::GlobalVariable>(object)) {
      words_.Add(llvm::encode(variable->getAlign()), variable->isConstant(),
                 variable->isExternallyInitialized(), variable->getCodeModelRaw(),
                 hash_.Of(variable->getAttributes()));
    }
  }

  void AddBody(const llvm::Function& function) {
    hash_.Enter(&function);
    words_.Add(hash_.Of(&function), hash_.Of(function.getFunctionType()));
    for (const llvm::Argument& argument : function.args()) AddUsers(argument, hidden_);
    for (const llvm::BasicBlock& block : function) {
      // Printed IR lists a block's predecessors in the order of its uses.
      AddUsers(block, words_);
      for (const Instruction& instruction : block) AddInstruction(instruction);
    }
  }

  void AddInstruction(const Instruction& instruction) {
    words_.Add(instruction.getOpcode() | instruction.getRawSubclassOptionalData() << 8 |
                   uint64_t{instruction.getNumOperands()} << 32,
               hash_.Of(instruction.getType()));
    for (const llvm::Value* operand : instruction.operand_values()) words_.Add(hash_.Of(operand));
    AddFields(instruction);
    AddUsers(instruction, hidden_);
    if (instruction.hasMetadata()) {
      instruction.getAllMetadata(attachments_);
      AddAttachments();
    }
    for (const llvm::DbgRecord& record : instruction.getDbgRecordRange()) AddDebugRecord(record);
  }

  // What an instruction holds besides its operands.
  void AddFields(const Instruction& instruction) {
    const auto add_access = [&](const auto& access) {
      words_.Add(llvm::Log2(access.getAlign()) | access.isVolatile() << 8 |
                 static_cast<int>(access.getOrdering()) << 16 | access.getSyncScopeID() << 24);
    };
    const auto add_all = [&](const auto& numbers) {
      words_.Add(numbers.size());
      for (const auto number : numbers) words_.Add(number);
    };
    switch (instruction.getOpcode()) {
      case Instruction::Load:
        return add_access(cast<llvm::LoadInst>(instruction));
      case Instruction::Store:
        return add_access(cast<llvm::StoreInst>(instruction));
      case Instruction::AtomicRMW:
        add_access(cast<llvm::AtomicRMWInst>(instruction));
        return words_.Add(cast<llvm::AtomicRMWInst>(instruction).getOperation());
      case Instruction::AtomicCmpXchg: {
        const auto& exchange = cast<llvm::AtomicCmpXchgInst>(instruction);
        return words_.Add(llvm::Log2(exchange.getAlign()), exchange.isVolatile(), exchange.isWeak(),
                          exchange.getSuccessOrdering(), exchange.getFailureOrdering(),
                          exchange.getSyncScopeID());
      }
      case Instruction::Fence: {
        const auto& fence = cast<llvm::FenceInst>(instruction);
        return words_.Add(fence.getOrdering(), fence.getSyncScopeID());
      }
      case Instruction::Alloca: {
        const auto& slot = cast<llvm::AllocaInst>(instruction);
        return words_.Add(hash_.Of(slot.getAllocatedType()), llvm::Log2(slot.getAlign()),
                          slot.isUsedWithInAlloca(), slot.isSwiftError());
      }
      case Instruction::GetElementPtr:
        return words_.Add(
            hash_.Of(cast<llvm::GetElementPtrInst>(instruction).getSourceElementType()));
      case Instruction::ICmp:
      case Instruction::FCmp:
        return words_.Add(cast<llvm::CmpInst>(instruction).getPredicate());
      case Instruction::PHI:
        for (const llvm::BasicBlock* block : cast<llvm::PHINode>(instruction).blocks()) {
          words_.Add(hash_.Of(block));
        }
        return;
      case Instruction::Switch:
        for (const auto& entry : cast<llvm::SwitchInst>(instruction).cases()) {
          words_.Add(hash_.Of(entry.getCaseValue()));
        }
        return;
      case Instruction::Call:
      case Instruction::Invoke:
      case Instruction::CallBr:
        return AddCallFields(cast<llvm::CallBase>(instruction));
      case Instruction::ShuffleVector:
        return add_all(cast<llvm::ShuffleVectorInst>(instruction).getShuffleMask());
      case Instruction::ExtractValue:
        return add_all(cast<llvm::ExtractValueInst>(instruction).getIndices());
      case Instruction::InsertValue:
        return add_all(cast<llvm::InsertValueInst>(instruction).getIndices());
      case Instruction::LandingPad:
        return words_.Add(cast<llvm::LandingPadInst>(instruction).isCleanup());
      default:
        return;
    }
  }

  void AddCallFields(const llvm::CallBase& call) {
    const auto* plain = dyn_cast<llvm::CallInst>(&call);
    words_.Add(hash_.Of(call.getFunctionType()), hash_.Of(call.getAttributes()),
               call.getCallingConv(), plain != nullptr ? plain->getTailCallKind() : 0);
    for (const llvm::CallBase::BundleOpInfo& bundle : call.bundle_op_infos()) {
      words_.Add(HashText(bundle.Tag->getKey()), bundle.Begin, bundle.End);
    }
  }

  void AddDebugRecord(const llvm::DbgRecord& record) {
    words_.Add(hash_.Of(record.getDebugLoc().getAsMDNode()));
    const auto* variable = dyn_cast<llvm::DbgVariableRecord>(&record);
    if (variable == nullptr) {
      return words_.Add(hash_.Of(cast<llvm::DbgLabelRecord>(record).getRawLabel()));
    }
    words_.Add(variable->getType(), hash_.Of(variable->getRawLocation()),
               hash_.Of(variable->getRawVariable()), hash_.Of(variable->getRawExpression()));
    if (!variable->isDbgAssign()) return;
    words_.Add(hash_.Of(variable->getRawAssignID()), hash_.Of(variable->getRawAddress()),
               hash_.Of(variable->getRawAddressExpression()));
  }

  void AddAttachments() {
    words_.Add(attachments_.size());
    for (const auto& [kind, node] : attachments_) words_.Add(kind, hash_.Of(node));
  }

  void AddUsers(const llvm::Value& value, Words& words) {
    // A constant's count includes dead constants that use it, which bitcode does not keep.
    if (value.use_empty() || (value.hasOneUse() && !isa<llvm::Constant>(value))) return;
    for (const llvm::Use& use : value.uses()) {
      const llvm::User* user = use.getUser();
      if (isa<Instruction>(user)) words.Add(hash_.PlaceOf(*user) << 20 | use.getOperandNo());
    }
  }

  llvm::Module& module_;
  ValueHasher hash_;
  Words words_;
  Words hidden_;
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attachments_;
};

Fingerprinter::Fingerprinter(llvm::Module& module) : walk_(std::make_unique<Walk>(module)) {}

Fingerprinter::~Fingerprinter() = default;

Fingerprint Fingerprinter::Take() { return walk_->Take(); }

}  // namespace passgym
