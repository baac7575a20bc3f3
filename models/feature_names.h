// The entries of the three count vectors, in order. docs/observations.md says what each counts.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace passgym::models {

inline constexpr std::array<std::string_view, 56> kAutophaseNames = {
    "BBNumArgsHi",  "BBNumArgsLo",    "onePred",       "onePredOneSuc",  "onePredTwoSuc",
    "oneSuccessor", "twoPred",        "twoPredOneSuc", "twoEach",        "twoSuccessor",
    "morePreds",    "BB03Phi",        "BBHiPhi",       "BBNoPhi",        "BeginPhi",
    "BranchCount",  "returnInt",      "CriticalCount", "NumEdges",       "const32Bit",
    "const64Bit",   "numConstZeroes", "numConstOnes",  "UncondBranches", "binaryConstArg",
    "NumAShrInst",  "NumAddInst",     "NumAllocaInst", "NumAndInst",     "BlockMid",
    "BlockLow",     "NumBitCastInst", "NumBrInst",     "NumCallInst",    "NumGetElementPtrInst",
    "NumICmpInst",  "NumLShrInst",    "NumLoadInst",   "NumMulInst",     "NumOrInst",
    "NumPHIInst",   "NumRetInst",     "NumSExtInst",   "NumSelectInst",  "NumShlInst",
    "NumStoreInst", "NumSubInst",     "NumTruncInst",  "NumXorInst",     "NumZExtInst",
    "TotalBlocks",  "TotalInsts",     "TotalMemInst",  "TotalFuncs",     "ArgsPhi",
    "testUnary"};

inline constexpr std::array<std::string_view, 70> kInstCountNames = {"TotalInsts",
                                                                     "TotalBlocks",
                                                                     "TotalFuncs",
                                                                     "Ret",
                                                                     "Br",
                                                                     "Switch",
                                                                     "IndirectBr",
                                                                     "Invoke",
                                                                     "Resume",
                                                                     "Unreachable",
                                                                     "CleanupRet",
                                                                     "CatchRet",
                                                                     "CatchSwitch",
                                                                     "CallBr",
                                                                     "FNeg",
                                                                     "Add",
                                                                     "FAdd",
                                                                     "Sub",
                                                                     "FSub",
                                                                     "Mul",
                                                                     "FMul",
                                                                     "UDiv",
                                                                     "SDiv",
                                                                     "FDiv",
                                                                     "URem",
                                                                     "SRem",
                                                                     "FRem",
                                                                     "Shl",
                                                                     "LShr",
                                                                     "AShr",
                                                                     "And",
                                                                     "Or",
                                                                     "Xor",
                                                                     "Alloca",
                                                                     "Load",
                                                                     "Store",
                                                                     "GetElementPtr",
                                                                     "Fence",
                                                                     "AtomicCmpXchg",
                                                                     "AtomicRMW",
                                                                     "Trunc",
                                                                     "ZExt",
                                                                     "SExt",
                                                                     "FPToUI",
                                                                     "FPToSI",
                                                                     "UIToFP",
                                                                     "SIToFP",
                                                                     "FPTrunc",
                                                                     "FPExt",
                                                                     "PtrToInt",
                                                                     "IntToPtr",
                                                                     "BitCast",
                                                                     "AddrSpaceCast",
                                                                     "CleanupPad",
                                                                     "CatchPad",
                                                                     "ICmp",
                                                                     "FCmp",
                                                                     "PHI",
                                                                     "Call",
                                                                     "Select",
                                                                     "UserOp1",
                                                                     "UserOp2",
                                                                     "VAArg",
                                                                     "ExtractElement",
                                                                     "InsertElement",
                                                                     "ShuffleVector",
                                                                     "ExtractValue",
                                                                     "InsertValue",
                                                                     "LandingPad",
                                                                     "Freeze"};

inline constexpr std::array<std::string_view, 52> kFeatureNames = {"Instructions",
                                                                   "DefinedFunctions",
                                                                   "LocalFunctions",
                                                                   "SingleUseFunctions",
                                                                   "LargestFunction",
                                                                   "SwitchCases",
                                                                   "Loops",
                                                                   "LoopsAtDepth1",
                                                                   "LoopsAtDepth2",
                                                                   "LoopsDeeper",
                                                                   "MaxLoopDepth",
                                                                   "InnermostLoops",
                                                                   "RotatedLoops",
                                                                   "MultiExitLoops",
                                                                   "InstructionsInLoops",
                                                                   "TripCountUpTo8",
                                                                   "TripCountUpTo64",
                                                                   "TripCountLarger",
                                                                   "TripCountAtRunTime",
                                                                   "TripCountUnknown",
                                                                   "StackAccesses",
                                                                   "GlobalAccesses",
                                                                   "ArgumentAccesses",
                                                                   "IndirectAccesses",
                                                                   "VolatileOrAtomicAccesses",
                                                                   "InvariantAccesses",
                                                                   "UnitStrideAccesses",
                                                                   "ConstantStrideAccesses",
                                                                   "RunTimeStrideAccesses",
                                                                   "IrregularAccesses",
                                                                   "MemoryIntrinsics",
                                                                   "PromotableAllocas",
                                                                   "PointerArguments",
                                                                   "NoAliasArguments",
                                                                   "FloatOperations",
                                                                   "FloatOperationsInLoops",
                                                                   "FloatDivisions",
                                                                   "FloatMultiplyAdds",
                                                                   "FloatReassociable",
                                                                   "FloatRecurrences",
                                                                   "IntegerDivisions",
                                                                   "VectorOperations",
                                                                   "VectorAccesses",
                                                                   "MaxVectorBits",
                                                                   "CallsToDefined",
                                                                   "CallsToDeclared",
                                                                   "CallsIndirect",
                                                                   "CallsToIntrinsics",
                                                                   "CallsInLoops",
                                                                   "CallsToSelf",
                                                                   "CallsWithConstants",
                                                                   "TailCalls"};

// A vector indexed by name. Names are looked up while compiling, so a wrong one does not build.
template <const auto& Names>
struct Counts {
  struct Slot {
    // NOLINTNEXTLINE(google-explicit-constructor)
    consteval Slot(const char* name) : index(std::ranges::find(Names, name) - Names.begin()) {
      if (index == Names.size()) throw std::out_of_range(name);
    }
    size_t index;
  };

  int64_t& operator[](Slot slot) { return values[slot.index]; }
  int64_t operator[](Slot slot) const { return values[slot.index]; }

  void KeepLargest(Slot slot, int64_t value) { (*this)[slot] = std::max((*this)[slot], value); }

  void Add(const Counts& more) {
    for (size_t i = 0; i < values.size(); ++i) values[i] += more.values[i];
  }

  std::array<int64_t, Names.size()> values{};
};

using AutophaseCounts = Counts<kAutophaseNames>;
using InstCounts = Counts<kInstCountNames>;
using FeatureCounts = Counts<kFeatureNames>;

// Some features are maxima.
inline void JoinFeatures(const FeatureCounts& more, FeatureCounts& total) {
  const FeatureCounts before = total;
  total.Add(more);
  for (const auto slot :
       std::to_array<FeatureCounts::Slot>({"LargestFunction", "MaxLoopDepth", "MaxVectorBits"})) {
    total[slot] = std::max(before[slot], more[slot]);
  }
}

}  // namespace passgym::models
