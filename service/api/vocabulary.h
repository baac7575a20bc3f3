// The words of the `tokens` and `graph` observations. Trained models depend on their numbers, so
// new words go at the end.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace passgym::service {

// clang-format off
inline constexpr auto kVocabulary = std::to_array<std::string_view>({
    "<pad>", "<unknown>", "<external>", "<declared>", "<function>", "<block>", "<end>",
    // Opcodes.
    "ret", "br", "switch", "indirectbr", "invoke", "resume", "unreachable", "cleanupret", "catchret",
    "catchswitch", "callbr", "fneg", "add", "fadd", "sub", "fsub", "mul", "fmul", "udiv", "sdiv",
    "fdiv", "urem", "srem", "frem", "shl", "lshr", "ashr", "and", "or", "xor", "alloca", "load",
    "store", "getelementptr", "fence", "cmpxchg", "atomicrmw", "trunc", "zext", "sext", "fptoui",
    "fptosi", "uitofp", "sitofp", "fptrunc", "fpext", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast",
    "addrspacecast", "cleanuppad", "catchpad", "icmp", "fcmp", "phi", "call", "select", "va_arg",
    "extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue", "landingpad",
    "freeze",
    // Types.
    "void", "i1", "i8", "i16", "i32", "i64", "iN", "half", "float", "double", "fN", "ptr", "struct",
    "array", "vector.int", "vector.float", "vector.ptr",
    // Predicates.
    "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle", "oeq", "ogt", "oge", "olt",
    "ole", "one", "ord", "uno", "ueq", "une",
    // Operands.
    "0", "1", "-1", "const.power", "const.small", "const.large", "const.float", "const.other",
    "poison", "global", "@defined", "@declared", "@self", "asm", "label.ahead", "label.back",
    "arg0", "arg1", "arg2", "arg3", "argN", "%-1", "%-2", "%-3", "%-4", "%-5", "%-6", "%-7", "%-8",
    "%far", "%ahead", "%slot",
    // Intrinsics, by the first part of their names.
    "llvm.other", "llvm.lifetime", "llvm.memcpy", "llvm.memmove", "llvm.memset", "llvm.fmuladd",
    "llvm.assume", "llvm.expect", "llvm.abs", "llvm.fabs", "llvm.sqrt", "llvm.smax", "llvm.smin",
    "llvm.umax", "llvm.umin", "llvm.fshl", "llvm.vector", "llvm.masked",
});
// clang-format on

// That of <unknown> if there is no such word.
constexpr int32_t TokenOf(std::string_view word) {
  const auto* found = std::ranges::find(kVocabulary, word);
  return found != kVocabulary.end() ? static_cast<int32_t>(found - kVocabulary.begin()) : 1;
}

// The numbers are ProGraML's.
enum class NodeKind { kInstruction, kVariable, kConstant };
enum class Flow { kControl, kData, kCall };

// As View::kGraph has them, after the number of nodes.
struct GraphNode {
  int32_t kind, token, function, block;
};
struct GraphEdge {
  int32_t from, to, flow, position;
};

}  // namespace passgym::service
