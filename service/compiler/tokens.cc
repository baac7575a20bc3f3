#include "service/compiler/tokens.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "service/api/vocabulary.h"

namespace passgym::service {
namespace {

constexpr int kNamedArguments = 4;
constexpr int kNamedDistances = 8;

consteval int32_t Token(std::string_view word) {
  return TokenOf(word) != 1 ? TokenOf(word) : throw "not in the vocabulary";
}

int32_t ConstantToken(const llvm::Constant& constant) {
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
    const llvm::APInt& value = integer->getValue();
    if (value.isZero()) return Token("0");
    if (value.isOne()) return Token("1");
    if (value.isAllOnes()) return Token("-1");
    if (value.isPowerOf2()) return Token("const.power");
    return value.isSignedIntN(8) ? Token("const.small") : Token("const.large");
  }
  if (llvm::isa<llvm::UndefValue>(constant)) return Token("poison");
  if (constant.isNullValue()) return Token("0");
  if (llvm::isa<llvm::ConstantFP>(constant)) return Token("const.float");
  return llvm::isa<llvm::GlobalValue>(constant) ? Token("global") : Token("const.other");
}

int32_t FunctionToken(const llvm::Function& function, const llvm::Function& user) {
  if (&function == &user) return Token("@self");
  if (!function.isIntrinsic())
    return function.isDeclaration() ? Token("@declared") : Token("@defined");
  const llvm::StringRef name = function.getName();
  const int32_t token = TokenOf(name.substr(0, name.find('.', std::string_view("llvm.").size())));
  return token != TokenOf("<unknown>") ? token : Token("llvm.other");
}

// `places` has the instructions and blocks up to the user, numbered by instruction.
int32_t OperandToken(const llvm::Value& value, const llvm::Instruction& user,
                     const llvm::DenseMap<const llvm::Value*, int>& places) {
  const auto place = places.find(&value);
  if (llvm::isa<llvm::BasicBlock>(value))
    return place != places.end() ? Token("label.back") : Token("label.ahead");
  if (llvm::isa<llvm::AllocaInst>(value)) return Token("%slot");
  if (llvm::isa<llvm::Instruction>(value)) {
    const int distance = place != places.end() ? places.lookup(&user) - place->second : 0;
    if (distance == 0) return Token("%ahead");
    return distance <= kNamedDistances ? Token("%-1") + distance - 1 : Token("%far");
  }
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(&value))
    return Token("arg0") + std::min(static_cast<int>(argument->getArgNo()), kNamedArguments);
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&value))
    return FunctionToken(*function, *user.getFunction());
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(&value))
    return ConstantToken(*constant);
  return llvm::isa<llvm::InlineAsm>(value) ? Token("asm") : TokenOf("<unknown>");
}

void AddInstruction(const llvm::Instruction& instruction,
                    const llvm::DenseMap<const llvm::Value*, int>& places,
                    std::vector<int64_t>& tokens) {
  tokens.push_back(OpcodeToken(instruction));
  if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction))
    tokens.push_back(TokenOf(llvm::CmpInst::getPredicateName(comparison->getPredicate())));
  if (!instruction.getType()->isVoidTy()) tokens.push_back(TypeToken(*instruction.getType()));
  for (const llvm::Value* operand : instruction.operand_values())
    tokens.push_back(OperandToken(*operand, instruction, places));
}

}  // namespace

int32_t OpcodeToken(const llvm::Instruction& instruction) {
  static const auto by_opcode = [] {
    std::array<int32_t, llvm::Instruction::OtherOpsEnd> tokens{};
    for (unsigned i = 0; i < tokens.size(); ++i)
      tokens.at(i) = TokenOf(llvm::Instruction::getOpcodeName(i));
    return tokens;
  }();
  return by_opcode.at(instruction.getOpcode());
}

int32_t TypeToken(const llvm::Type& type) {
  if (type.isPointerTy()) return Token("ptr");
  if (type.isIntegerTy()) {
    switch (type.getIntegerBitWidth()) {
      case 1:
        return Token("i1");
      case 8:
        return Token("i8");
      case 16:
        return Token("i16");
      case 32:
        return Token("i32");
      case 64:
        return Token("i64");
      default:
        return Token("iN");
    }
  }
  if (type.isFloatTy()) return Token("float");
  if (type.isDoubleTy()) return Token("double");
  if (type.isFloatingPointTy()) return type.is16bitFPTy() ? Token("half") : Token("fN");
  if (type.isVectorTy()) {
    if (type.isIntOrIntVectorTy()) return Token("vector.int");
    return type.isFPOrFPVectorTy() ? Token("vector.float") : Token("vector.ptr");
  }
  if (type.isStructTy()) return Token("struct");
  if (type.isArrayTy()) return Token("array");
  return type.isVoidTy() ? Token("void") : TokenOf("<unknown>");
}

std::vector<int64_t> Tokenize(const llvm::Module& module) {
  std::vector<int64_t> tokens;
  for (const llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    tokens.insert(tokens.end(), {Token("<function>"), TypeToken(*function.getReturnType())});
    for (const llvm::Argument& argument : function.args())
      tokens.push_back(TypeToken(*argument.getType()));
    llvm::DenseMap<const llvm::Value*, int> places;
    int place = 0;
    for (const llvm::BasicBlock& block : function) {
      places[&block] = place;
      tokens.push_back(Token("<block>"));
      for (const llvm::Instruction& instruction : block) {
        places[&instruction] = ++place;
        AddInstruction(instruction, places, tokens);
      }
    }
    tokens.push_back(Token("<end>"));
  }
  return tokens;
}

}  // namespace passgym::service
