#include "service/passes/contract/back_end_calls.h"

#include <format>

#include <llvm/ADT/MapVector.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Regex.h>

namespace passgym::service {
namespace {

namespace isd = llvm::ISD;
using llvm::Instruction;

constexpr auto kImport = plan::Trait::Kind::kImport;
constexpr const char* kLevel = "passgym.reference-level";

bool MayCallForFma(const llvm::IntrinsicInst& call) {
  const llvm::Triple& triple = call.getModule()->getTargetTriple();
  if (!triple.isX86()) return !triple.isAArch64();
  return call.getIntrinsicID() == llvm::Intrinsic::fma &&
         !call.getFunction()->getFnAttribute("target-features").getValueAsString().contains("+fma");
}

void AddMaths(const llvm::IntrinsicInst& call, plan::Traits& traits) {
  static const auto& always = *new llvm::Regex(
      "^(a?(sin|cos|tan)h?|sincos|atan2|pow|exp(2|10)?|log(2|10)?|ldexp|frexp|modf)$");
  static const auto& sometimes = *new llvm::Regex(
      "^(floor|ceil|trunc|nearbyint|roundeven|l?l?(rint|round)|fma|sqrt|(min|max)num)$");
  llvm::StringRef name = llvm::Intrinsic::getBaseName(call.getIntrinsicID()).rsplit('.').second;
  if (name == "fmuladd") name = "fma";  // FloatGuard makes one of the other.
  // Without NaNs these are comparisons, and passes may make them out of those.
  if (name.ends_with("num") && call.hasNoNaNs()) return;
  if (name == "fma" ? MayCallForFma(call) : sometimes.match(name)) {
    traits.insert({kImport, "the function " + name.str(), kMathsLibrary});
  } else if (name != "fma" && always.match(name)) {
    traits.insert({kImport, kMathsLibrary});
  }
}

const llvm::APInt* ConstantIn(const llvm::Value* value) {
  const llvm::APInt* number = nullptr;
  llvm::PatternMatch::match(value, llvm::PatternMatch::m_APInt(number));
  return number;
}

// Whether LLVM divides by summing the halves of the dividend.
bool DividesByHalves(const llvm::APInt& divisor) {
  const unsigned bits = divisor.getBitWidth();
  const llvm::APInt base = llvm::APInt::getOneBitSet(bits, bits / 2);
  return divisor.ult(base) && base.urem(divisor.lshr(divisor.countr_zero())).isOne();
}

// What one function's processor lacks.
class Helpers {
 public:
  Helpers(const llvm::Function& function, plan::Traits& traits)
      : function_(function),
        target_(*SubtargetOf(function).getTargetLowering()),
        word_bits_(std::max(8U, function.getDataLayout().getLargestLegalIntTypeSizeInBits())),
        traits_(traits) {}

  void Add(const Instruction& instruction, bool min_size, bool opt_size) {
    const unsigned bits = instruction.getType()->getScalarSizeInBits();
    if (instruction.isIntDivRem()) {
      if (CallsToDivide(instruction, min_size, opt_size)) Need(Family("division", bits));
    } else if (instruction.isShift()) {
      if (bits > word_bits_ && !llvm::isa<llvm::Constant>(instruction.getOperand(1)) &&
          (min_size || !Has(isd::SHL_PARTS)))
        Need(Family("shifts", bits));
    } else if (instruction.getOpcode() == Instruction::Mul) {
      AddProduct(bits, ConstantIn(instruction.getOperand(1)));
    } else if (const auto* address = llvm::dyn_cast<llvm::GEPOperator>(&instruction)) {
      AddAddress(*address);
    } else if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      AddIntrinsic(*call);
    } else if (instruction.isAtomic()) {
      AddAtomic(instruction);
    } else if (llvm::isa<llvm::BinaryOperator, llvm::FCmpInst, llvm::CastInst>(instruction) &&
               !llvm::isa<llvm::BitCastInst>(instruction)) {
      AddFloats(instruction);
    }
  }

 private:
  void Need(const std::string& library) { traits_.insert({kImport, library}); }

  std::string Family(std::string_view work, unsigned bits) const {
    return std::format("the compiler's helpers for {}-bit {}",
                       std::max<uint64_t>(word_bits_, llvm::PowerOf2Ceil(bits)), work);
  }

  llvm::MVT Word() const { return llvm::MVT::getIntegerVT(word_bits_); }
  bool Has(unsigned operation) const { return target_.isOperationLegalOrCustom(operation, Word()); }
  bool HasHighProduct() const { return Has(isd::MULHU) || Has(isd::UMUL_LOHI); }

  bool CallsToDivide(const Instruction& division, bool min_size, bool opt_size) const {
    const unsigned bits = division.getType()->getScalarSizeInBits();
    if (bits <= word_bits_ && (Has(isd::UDIV) || target_.isOperationLegal(isd::UDIVREM, Word())))
      return false;
    const llvm::APInt* divisor = ConstantIn(division.getOperand(1));
    if (divisor == nullptr) return true;
    const bool is_signed =
        division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
    if ((is_signed ? divisor->abs() : *divisor).isPowerOf2()) return false;
    if (bits <= word_bits_)
      return min_size || !(2 * bits <= word_bits_ ? Has(isd::MUL) : HasHighProduct());
    return opt_size || is_signed || !HasHighProduct() || !DividesByHalves(*divisor);
  }

  // Some constants become shifts and sums, so the reference's use of one proves no helper.
  void AddProduct(unsigned bits, const llvm::APInt* factor) {
    if (bits > word_bits_ ? HasHighProduct() : Has(isd::MUL)) return;
    const std::string family = Family("multiplication", bits);
    if (factor == nullptr) {
      Need(family);
    } else if (!factor->abs().isPowerOf2()) {
      traits_.insert({kImport, family + " by " + llvm::toString(*factor, 10, true), family});
    }
  }

  void AddAddress(const llvm::GEPOperator& address) {
    if (Has(isd::MUL)) return;
    const llvm::DataLayout& layout = function_.getDataLayout();
    const unsigned bits = layout.getIndexSizeInBits(address.getPointerAddressSpace());
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scales;
    llvm::APInt offset(bits, 0);
    address.collectOffset(layout, bits, scales, offset);
    for (const auto& [index, scale] : scales) AddProduct(bits, &scale);
  }

  void AddAtomic(const Instruction& instruction) {
    llvm::Type* type = instruction.getAccessType();
    if (type == nullptr) return;
    const llvm::DataLayout& layout = function_.getDataLayout();
    if (layout.getTypeStoreSizeInBits(type) >
        std::min(layout.getPointerSizeInBits(), target_.getMaxAtomicSizeInBitsSupported()))
      Need("the library for atomics");
  }

  void AddIntrinsic(const llvm::IntrinsicInst& call) {
    const auto is_call = [&](unsigned operation) {
      return target_.getOperationAction(operation, Word()) == llvm::TargetLowering::LibCall;
    };
    const llvm::Intrinsic::ID id = call.getIntrinsicID();
    if ((id == llvm::Intrinsic::ctlz && is_call(isd::CTLZ_ZERO_UNDEF)) ||
        (id == llvm::Intrinsic::ctpop && is_call(isd::CTPOP)))
      Need(Family("counts of bits", word_bits_));
    if (id == llvm::Intrinsic::umul_with_overflow || id == llvm::Intrinsic::smul_with_overflow)
      AddProduct(2 * call.getArgOperand(0)->getType()->getScalarSizeInBits(), nullptr);
    if (id == llvm::Intrinsic::powi && !llvm::isa<llvm::Constant>(call.getArgOperand(1)))
      Need("the compiler's helpers for powers");
    if (call.arg_empty() || !call.getArgOperand(0)->getType()->isFPOrFPVectorTy()) return;
    AddMaths(call, traits_);
    if (id == llvm::Intrinsic::fmuladd || id == llvm::Intrinsic::fma) AddFloats(call);
  }

  void AddFloats(const Instruction& instruction) {
    const std::array types = {instruction.getType()->getScalarType(),
                              instruction.getOperand(0)->getType()->getScalarType()};
    for (llvm::Type* type : types) {
      if (!type->isFloatingPointTy()) continue;
      const unsigned bits = type->getScalarSizeInBits();
      if (!target_.isOperationLegalOrCustom(isd::FADD, llvm::EVT::getEVT(type)))
        Need(std::format("the compiler's helpers for {}-bit floats", bits));
      for (llvm::Type* other : types) {
        if (other->isIntegerTy() && other->getIntegerBitWidth() > word_bits_)
          Need(Family("conversions", other->getIntegerBitWidth()));
      }
    }
  }

  const llvm::Function& function_;
  const llvm::TargetLowering& target_;
  unsigned word_bits_;
  plan::Traits& traits_;
};

plan::Traits CallsWith(const llvm::Function& function, bool min_size, bool opt_size) {
  plan::Traits traits;
  Helpers helpers(function, traits);
  for (const Instruction& instruction : instructions(function)) {
    if (instruction.getOpcode() == Instruction::FRem) traits.insert({kImport, kMathsLibrary});
    helpers.Add(instruction, min_size, opt_size);
  }
  return traits;
}

// Inlining may make a divisor a constant, and other passes may narrow or widen an operation.
bool MayCallForSize(const llvm::Function& function) {
  return !function.isDeclaration() && llvm::any_of(CallsWith(function, true, true), [](auto& call) {
    return call.symbol.ends_with("division") || call.symbol.ends_with("shifts");
  });
}

}  // namespace

void AddCallsOfBackEnd(const llvm::Function& function, plan::Traits& traits) {
  traits.merge(CallsWith(function, function.hasMinSize(), function.hasOptSize()));
}

void NoteLevelForHelpers(llvm::Module& module, const Reference& reference) {
  if (!reference.InlinesMoreThan(module) || llvm::none_of(module, MayCallForSize)) return;
  llvm::LLVMContext& context = module.getContext();
  const char* name = reference.level.getSizeLevel() > 0 ? "Os" : "O2";
  module.getOrInsertNamedMetadata(kLevel)->addOperand(
      llvm::MDNode::get(context, llvm::MDString::get(context, name)));
}

void CallNoHelperForSize(llvm::Module& module) {
  llvm::NamedMDNode* note = module.getNamedMetadata(kLevel);
  if (note == nullptr) return;
  const bool opt_size = note->getOperand(0)->getOperand(0).equalsStr("Os");
  note->eraseFromParent();
  const Reference reference{opt_size ? llvm::OptimizationLevel::Os : llvm::OptimizationLevel::O2};
  // A helper that some function needs at any level is there for all.
  plan::Traits needed;
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration()) needed.merge(CallsWith(function, false, opt_size));
  }
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() &&
        !std::ranges::includes(needed,
                               CallsWith(function, function.hasMinSize(), function.hasOptSize())))
      reference.Mark(function);
  }
}

}  // namespace passgym::service
