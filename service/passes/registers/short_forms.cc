#include "service/passes/registers/short_forms.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace passgym::service {
namespace {

using llvm::MachineInstr;
using llvm::StringRef;
using Forms = std::vector<ShortForm>;

bool IsOneOf(StringRef name, std::initializer_list<StringRef> names) {
  return llvm::is_contained(names, name);
}

// Whether the operand is one of the first `count` multiples of `scale`.
bool IsSmall(const MachineInstr& instruction, int operand, int count, int scale = 1) {
  const llvm::MachineOperand& constant = instruction.getOperand(operand);
  return constant.isImm() && constant.getImm() >= 0 && constant.getImm() % scale == 0 &&
         constant.getImm() / scale < count;
}

// Thumb-2 and RISC-V have forms of 2 bytes in place of 4.
ShortForm Narrow(Colours colours, std::initializer_list<int> operands) {
  ShortForm form{.saving = 2};
  for (const int operand : operands) form.operands.push_back({operand, colours});
  return form;
}

ShortForm Tied(ShortForm form) {
  form.is_tied = true;
  return form;
}

Forms EitherTied(Colours colours) {
  return {Tied(Narrow(colours, {0, 1, 2})), Tied(Narrow(colours, {0, 2, 1}))};
}

Forms NoCopy() { return {Tied(Narrow(kAnyColour, {0, 1}))}; }

constexpr Colours kThumbLow = 0xff;

Forms ThumbAccess(const MachineInstr& instruction, StringRef kind) {
  const int scale = kind.consume_front("B") ? 1 : kind.consume_front("H") ? 2 : 4;
  if (IsOneOf(kind, {"s", "SBs", "SHs"}) && IsSmall(instruction, 3, 1))
    return {Narrow(kThumbLow, {0, 1, 2})};
  if (kind == "pci" || (kind == "i12" && scale == 4 && instruction.getOperand(1).isFI()))
    return {Narrow(kThumbLow, {0})};
  if (kind == "i12" && instruction.getOperand(1).isReg() && IsSmall(instruction, 2, 32, scale))
    return {Narrow(kThumbLow, {0, 1})};
  if (kind == "_POST" && scale == 4 && IsSmall(instruction, 3, 2, 4))
    return {Narrow(kThumbLow, {0, 1, 2})};
  return {};
}

Forms ThumbForms(const MachineInstr& instruction, StringRef name) {
  if (instruction.isCopy()) return NoCopy();
  if (!name.consume_front("t2")) return {};
  if (name.consume_front("LDR") || name.consume_front("STR")) return ThumbAccess(instruction, name);
  const ShortForm first = Narrow(kThumbLow, {0});
  const ShortForm two = Narrow(kThumbLow, {0, 1});
  const ShortForm three = Narrow(kThumbLow, {0, 1, 2});
  if (name == "ADDri" && instruction.getOperand(1).isFI()) return {first};
  if (IsOneOf(name, {"ADDri", "SUBri"}) && IsSmall(instruction, 2, 256))
    return {IsSmall(instruction, 2, 8) ? two : Tied(two)};
  if (name == "ADDrr")
    return {three, Tied(Narrow(kAnyColour, {0, 1})), Tied(Narrow(kAnyColour, {0, 2}))};
  if (name == "SUBrr") return {three};
  if (IsOneOf(name, {"ANDrr", "ORRrr", "EORrr", "ADCrr", "MUL"})) return EitherTied(kThumbLow);
  if (IsOneOf(name, {"BICrr", "SBCrr", "LSLrr", "LSRrr", "ASRrr", "RORrr"})) return {Tied(three)};
  if (IsOneOf(name, {"LSLri", "LSRri", "ASRri", "MVNr", "TSTrr", "CMNzrr", "REV", "REV16"}) ||
      (IsOneOf(name, {"RSBri", "UXTB", "UXTH", "SXTB", "SXTH"}) && IsSmall(instruction, 2, 1)))
    return {two};
  if ((IsOneOf(name, {"MOVi", "CMPri"}) && IsSmall(instruction, 1, 256)) ||
      (name == "MOVCCi" && IsSmall(instruction, 2, 256)))
    return {first};
  return {};
}

// One push and one pop take any of r4 to r7, and wider ones any of r8 to r11.
std::vector<CalleeSavedCost> ThumbCalleeSavedCosts(const llvm::MachineFunction& function) {
  constexpr Colours kLink = 1 << 14;
  if (function.getFrameInfo().hasCalls()) return {{0xf00, 4}};
  return {{0xff0 | kLink, 2}, {0xf00, 4}};
}

constexpr Colours kRiscVShort = 0xff00;

bool HasSixBits(const MachineInstr& instruction, int operand) {
  const llvm::MachineOperand& constant = instruction.getOperand(operand);
  return constant.isImm() && llvm::isInt<6>(constant.getImm());
}

Forms RiscVForms(const MachineInstr& instruction, StringRef name) {
  if (instruction.isCopy()) return NoCopy();
  if (instruction.getNumOperands() < 3) return {};
  const ShortForm two = Narrow(kRiscVShort, {0, 1});
  if (instruction.getOperand(1).isFI())
    return name == "ADDI" ? Forms{Narrow(kRiscVShort, {0})} : Forms{};
  if (name == "SLLI" || (IsOneOf(name, {"ADDI", "ADDIW"}) && HasSixBits(instruction, 2)))
    return NoCopy();
  if (IsOneOf(name, {"SRLI", "SRAI"}) || (name == "ANDI" && HasSixBits(instruction, 2)))
    return {Tied(two)};
  if (name == "ADD") return EitherTied(kAnyColour);
  if (IsOneOf(name, {"AND", "OR", "XOR", "ADDW"})) return EitherTied(kRiscVShort);
  if (IsOneOf(name, {"SUB", "SUBW"})) return {Tied(Narrow(kRiscVShort, {0, 1, 2}))};
  if ((IsOneOf(name, {"LW", "SW"}) && IsSmall(instruction, 2, 32, 4)) ||
      (IsOneOf(name, {"LD", "SD"}) && IsSmall(instruction, 2, 32, 8)))
    return {two};
  if (IsOneOf(name, {"BEQ", "BNE"})) return {{2, {{0, kRiscVShort}, {1, 1}}}};
  return {};
}

std::vector<CalleeSavedCost> RiscVCalleeSavedCosts(const llvm::MachineFunction& function) {
  constexpr Colours kSaved = 0x0ffc'0300;  // s0 to s11.
  constexpr Colours kLink = 1 << 1;
  std::vector<CalleeSavedCost> costs;
  if (!function.getFrameInfo().hasCalls()) costs.push_back({kSaved | kLink, 4});
  const bool has_routines = function.getSubtarget().checkFeatures("+save-restore");
  for (const int number : llvm::seq(kColours)) {
    if ((kSaved >> number & 1) != 0 && !has_routines) costs.push_back({1U << number, 4});
  }
  // A routine saves all up to the last one used. From s3, s7 and s11 on, that takes more stack.
  for (const int number : {19, 23, 27}) {
    if (has_routines) costs.push_back({kSaved >> number << number, 2});
  }
  return costs;
}

constexpr Colours kX86Old = 0xff;
constexpr Colours kX86OldBytes = 0xf;

// Unless it works on 64 bits, an instruction needs a prefix for any newer register.
ShortForm WithoutPrefix(const MachineInstr& instruction, StringRef name) {
  const llvm::MachineFunction& function = *instruction.getMF();
  const llvm::TargetRegisterInfo& registers = *function.getSubtarget().getRegisterInfo();
  ShortForm form{.saving = 1};
  bool is_wide = instruction.isCopy() ||
                 (name.contains("64") && !name.starts_with("LEA64_") && name != "MOV32ri64" &&
                  !instruction.isCall() && !name.starts_with("PUSH"));
  for (const llvm::MachineOperand& operand : instruction.explicit_operands()) {
    if (!operand.isReg() || !operand.getReg().isValid()) continue;
    const uint64_t bits = operand.getSubReg() != 0
                              ? registers.getSubRegIdxSize(operand.getSubReg())
                              : registers.getRegSizeInBits(operand.getReg(), function.getRegInfo());
    if (instruction.isCopy() && bits < 64) is_wide = false;
    if (bits <= 64)
      form.operands.push_back(
          {static_cast<int>(operand.getOperandNo()), bits == 8 ? kX86OldBytes : kX86Old});
  }
  return is_wide ? ShortForm() : form;
}

Forms X86Forms(const MachineInstr& instruction, StringRef name) {
  if (!instruction.isCopy() && instruction.getOpcode() <= llvm::TargetOpcode::GENERIC_OP_END)
    return {};
  Forms forms = {WithoutPrefix(instruction, name)};
  if (instruction.isCopy()) forms.push_back({3, {{0}, {1}}, true});
  const auto and_also = [&](int operand, Colours colours) {
    for (ShortForm form : Forms(forms)) {
      form.operands.push_back({operand, colours});
      ++form.saving;
      forms.push_back(std::move(form));
    }
    if (forms.front().saving > 0) forms.push_back({1, {{operand, colours}}});
  };
  // An address is five operands: base, scale, index, displacement and segment. With no index, r12
  // as a base takes another byte. So do rbp and r13 with no displacement.
  const auto kinds = instruction.getDesc().operands();
  const int base = static_cast<int>(
      llvm::find_if(
          kinds, [](const auto& kind) { return kind.OperandType == llvm::MCOI::OPERAND_MEMORY; }) -
      kinds.begin());
  if (base + 4 < std::ssize(kinds) && instruction.getOperand(base).isReg() &&
      instruction.getOperand(base + 2).isReg()) {
    const Colours longer = (instruction.getOperand(base + 2).getReg().isValid() ? 0 : 1 << 12) |
                           (IsSmall(instruction, base + 3, 1) ? 1 << 5 | 1 << 13 : 0);
    if (longer != 0) and_also(base, ~longer);
  }
  // Arithmetic with a full constant has a shorter form for the accumulator.
  const StringRef operation = name.take_while(llvm::isUpper);
  if ((name.ends_with("ri") || name.ends_with("ri32")) && !kinds.empty()) {
    const llvm::MachineOperand& constant = instruction.getOperand(kinds.size() - 1);
    if (IsOneOf(operation, {"ADD", "SUB", "AND", "OR", "XOR", "CMP", "TEST"}) && constant.isImm() &&
        (name.ends_with("8ri") || operation == "TEST" || !llvm::isInt<8>(constant.getImm())))
      and_also(0, 1);
  }
  return forms;
}

std::vector<CalleeSavedCost> X86CalleeSavedCosts(const llvm::MachineFunction& /*function*/) {
  return {{1 << 3, 2}, {1 << 5, 2}, {1 << 12, 4}, {1 << 13, 4}, {1 << 14, 4}, {1 << 15, 4}};
}

}  // namespace

const Encodings* Encodings::For(const llvm::MachineFunction& function) {
  static constexpr Encodings kX86{"GR64", X86Forms, X86CalleeSavedCosts};
  static constexpr Encodings kThumb{"GPR", ThumbForms, ThumbCalleeSavedCosts};
  static constexpr Encodings kRiscV{"GPR", RiscVForms, RiscVCalleeSavedCosts};
  const llvm::Triple& triple = function.getTarget().getTargetTriple();
  const llvm::TargetSubtargetInfo& subtarget = function.getSubtarget();
  if (triple.isX86_64()) return &kX86;
  if ((triple.isARM() || triple.isThumb()) && subtarget.checkFeatures("+thumb-mode,+thumb2"))
    return &kThumb;
  return triple.isRISCV() && subtarget.checkFeatures("+zca") ? &kRiscV : nullptr;
}

}  // namespace passgym::service
