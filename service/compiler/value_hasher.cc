#include "service/compiler/value_hasher.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Operator.h>

#include "base/digest.h"
#include "service/compiler/places.h"

namespace passgym::service {
namespace {

using llvm::dyn_cast;
using llvm::isa;

uint64_t HashBits(uint64_t hash, const llvm::APInt& bits) {
  for (unsigned i = 0; i < bits.getNumWords(); ++i) hash = Mix(hash, bits.getRawData()[i]);
  return hash;
}

// The fields of debug info that are not operands and that passes set.
uint64_t HashDebugFields(const llvm::MDNode& node) {
  if (const auto* place = dyn_cast<llvm::DILocation>(&node)) {
    return Mix(place->getLine(), place->getColumn(), place->isImplicitCode(), place->getAtomGroup(),
               place->getAtomRank());
  }
  if (const auto* expression = dyn_cast<llvm::DIExpression>(&node)) {
    uint64_t hash = 0;
    for (const uint64_t element : expression->getElements()) hash = Mix(hash, element);
    return hash;
  }
  if (const auto* variable = dyn_cast<llvm::DILocalVariable>(&node)) {
    return Mix(variable->getLine(), variable->getArg());
  }
  if (const auto* function = dyn_cast<llvm::DISubprogram>(&node)) {
    return Mix(function->getLine(), function->getFlags(), function->getSPFlags());
  }
  if (const auto* block = dyn_cast<llvm::DILexicalBlock>(&node)) {
    return Mix(block->getLine(), block->getColumn());
  }
  if (const auto* file = dyn_cast<llvm::DILexicalBlockFile>(&node)) return file->getDiscriminator();
  if (const auto* signature = dyn_cast<llvm::DISubroutineType>(&node)) return signature->getCC();
  if (const auto* type = dyn_cast<llvm::DIType>(&node)) {
    return Mix(HashText(type->getName()), type->getTag(), type->getLine());
  }
  return 0;
}

}  // namespace

uint64_t HashText(llvm::StringRef text) { return text.empty() ? 0 : base::Digest::Of(text).low; }

void ValueHasher::Start() {
  values_.clear();
  metadata_.clear();
  composites_.clear();
  visits_.clear();
  uint64_t unnamed = 0;
  for (const llvm::GlobalValue& global : module_.global_values()) {
    values_[&global] = Mix(global.hasName() ? HashText(global.getName()) : ++unnamed,
                           Of(global.getValueType()) + global.getValueID());
  }
}

void ValueHasher::Enter(const llvm::GlobalValue* owner) {
  next_identity_ = Mix(values_.lookup(owner), ++visits_[owner]);
}

uint64_t ValueHasher::Of(const llvm::Value* value) {
  if (const auto found = values_.find(value); found != values_.end()) return found->second;
  const uint64_t hash = OfUnseen(*value);
  return values_[value] = hash;
}

uint64_t ValueHasher::Of(const llvm::ConstantInt& integer) {
  return HashBits(Of(integer.getType()), integer.getValue());
}

uint64_t ValueHasher::OfUnseen(const llvm::Value& value) {
  if (const auto* integer = dyn_cast<llvm::ConstantInt>(&value)) return Of(*integer);
  uint64_t hash = Mix(Of(value.getType()), value.getValueID(), value.getRawSubclassOptionalData());
  if (const auto* real = dyn_cast<llvm::ConstantFP>(&value)) {
    return HashBits(hash, real->getValue().bitcastToAPInt());
  }
  if (const auto* data = dyn_cast<llvm::ConstantDataSequential>(&value)) {
    return Mix(hash, HashText(data->getRawDataValues()));
  }
  if (const auto* code = dyn_cast<llvm::InlineAsm>(&value)) {
    return Mix(hash, HashText(code->getAsmString()), HashText(code->getConstraintString()),
               code->hasSideEffects(), code->isAlignStack(), code->getDialect(), code->canThrow());
  }
  if (const auto* address = dyn_cast<llvm::BlockAddress>(&value)) {
    return Mix(hash, Of(address->getFunction()), PlaceOf(*address->getBasicBlock()));
  }
  if (const auto* expression = dyn_cast<llvm::ConstantExpr>(&value)) {
    hash = Mix(hash, expression->getOpcode());
  }
  if (const auto* address = dyn_cast<llvm::GEPOperator>(&value)) {
    hash = Mix(hash, Of(address->getSourceElementType()));
    if (const auto range = address->getInRange()) {
      hash = HashBits(HashBits(hash, range->getLower()), range->getUpper());
    }
  }
  const auto* constant = dyn_cast<llvm::Constant>(&value);
  if (constant == nullptr) return hash;  // Only in invalid IR.
  if (constant->getNumOperands() > 0) composites_.push_back(constant);
  for (const llvm::Value* operand : constant->operand_values()) hash = Mix(hash, Of(operand));
  return hash;
}

uint64_t ValueHasher::OfUnseen(const llvm::Type* type) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (const auto* record = dyn_cast<llvm::StructType>(type)) {
    stream << record->isLiteral() << record->isPacked() << record->isOpaque();
    if (record->hasName()) stream << record->getName();
  } else if (const auto* array = dyn_cast<llvm::ArrayType>(type)) {
    stream << array->getNumElements();
  } else if (const auto* signature = dyn_cast<llvm::FunctionType>(type)) {
    stream << signature->isVarArg();
  } else {
    stream << *type;  // Only for these: a struct without a name would print as its address.
  }
  uint64_t hash = Mix(HashText(text), type->getTypeID());
  for (const llvm::Type* part : type->subtypes()) hash = Mix(hash, Of(part));
  return immutable_[type] = hash;
}

uint64_t ValueHasher::Of(llvm::AttributeList attributes) {
  if (attributes.isEmpty()) return 0;
  const void* identity = attributes.getRawPointer();
  if (const auto found = immutable_.find(identity); found != immutable_.end()) return found->second;
  uint64_t hash = 0;
  for (const llvm::AttributeSet set : attributes) hash = Mix(hash, Of(set));
  return immutable_[identity] = hash;
}

uint64_t ValueHasher::Of(llvm::AttributeSet attributes) {
  uint64_t hash = 0;
  for (const llvm::Attribute attribute : attributes) {
    uint64_t known = immutable_.lookup(attribute.getRawPointer());
    if (known == 0) {
      known = attribute.isTypeAttribute()
                  ? Mix(Of(attribute.getValueAsType()), attribute.getKindAsEnum())
                  : HashText(attribute.getAsString());
      immutable_[attribute.getRawPointer()] = known;
    }
    hash = Mix(hash, known);
  }
  return hash;
}

uint64_t ValueHasher::Of(const llvm::Metadata* metadata) {
  if (metadata == nullptr) return 0;
  if (const auto* node = dyn_cast<llvm::MDNode>(metadata)) return OfNode(*node);
  if (const auto* text = dyn_cast<llvm::MDString>(metadata)) {
    return Mix(2, HashText(text->getString()));
  }
  if (const auto* wrapper = dyn_cast<llvm::ValueAsMetadata>(metadata)) {
    return Mix(3, Of(wrapper->getValue()));
  }
  uint64_t hash = 4;
  for (const llvm::ValueAsMetadata* argument : llvm::cast<llvm::DIArgList>(metadata)->getArgs()) {
    hash = Mix(hash, Of(argument));
  }
  return hash;
}

uint64_t ValueHasher::OfNode(const llvm::MDNode& node) {
  if (const auto found = metadata_.find(&node); found != metadata_.end()) return found->second;
  const uint64_t identity = node.isDistinct() ? ++next_identity_ : 0;
  uint64_t hash = Mix(identity, node.getMetadataID(), HashDebugFields(node));
  metadata_[&node] = hash;  // What a cycle back to this node sees.
  if (!isa<llvm::DIType, llvm::DICompileUnit>(node)) hash = Mix(hash, OfOperands(node));
  return metadata_[&node] = hash;
}

uint64_t ValueHasher::OfOperands(const llvm::MDNode& node) {
  uint64_t hash = node.getNumOperands();
  for (const llvm::MDOperand& operand : node.operands()) hash = Mix(hash, Of(operand.get()));
  return hash;
}

uint64_t ValueHasher::OfRoot(const llvm::MDNode& node) {
  const uint64_t outside = OfNode(node);
  return Mix(outside, OfOperands(node));
}

}  // namespace passgym::service
