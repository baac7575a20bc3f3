#include "service/compiler/snapshot.h"

#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/ValueSymbolTable.h>

namespace passgym::service {

// LLVM has no accessor for the counter, but an explicit instantiation may name a private member.
uint32_t& LastUnique(llvm::ValueSymbolTable& table);

template <uint32_t llvm::ValueSymbolTable::* Member>
struct LastUniqueAccess {
  friend uint32_t& LastUnique(llvm::ValueSymbolTable& table) { return table.*Member; }
};
template struct LastUniqueAccess<&llvm::ValueSymbolTable::LastUnique>;

uint32_t& NameCounter(llvm::Module& module) { return LastUnique(module.getValueSymbolTable()); }

Snapshot Snapshot::Of(llvm::Module& module, std::string bitcode) {
  Snapshot snapshot{std::move(bitcode), NameCounter(module)};
  for (const llvm::Function& function : module) {
    if (function.getIntrinsicID() == llvm::Intrinsic::not_intrinsic) continue;
    const llvm::AttributeList usual = llvm::Intrinsic::getAttributes(
        module.getContext(), function.getIntrinsicID(), function.getFunctionType());
    const llvm::AttributeList attributes = function.getAttributes();
    for (const unsigned index : attributes.indexes()) {
      for (const llvm::Attribute attribute : attributes.getAttributes(index)) {
        if (!attribute.isEnumAttribute() && !attribute.isIntAttribute()) continue;
        const llvm::Attribute::AttrKind kind = attribute.getKindAsEnum();
        if (usual.getAttributeAtIndex(index, kind) == attribute) continue;
        snapshot.intrinsic_attributes.push_back(
            {function.getName().str(), index, kind,
             attribute.isIntAttribute() ? attribute.getValueAsInt() : 0});
      }
    }
  }
  return snapshot;
}

void Snapshot::Complete(llvm::Module& module) const {
  NameCounter(module) = name_counter;
  for (const auto& [name, index, kind, value] : intrinsic_attributes) {
    if (llvm::Function* function = module.getFunction(name)) {
      function->addAttributeAtIndex(index, llvm::Attribute::get(module.getContext(), kind, value));
    }
  }
}

size_t Snapshot::HeapBytes() const {
  size_t bytes = bitcode.capacity();
  for (const IntrinsicAttribute& attribute : intrinsic_attributes) {
    bytes += sizeof attribute + attribute.function.size();
  }
  return bytes;
}

}  // namespace passgym::service
