// What a predictor knows of a program. The plugin and the service count it with the same code, in
// service/passes/features/, while the baseline's passes run on a copy. All are whole numbers.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/feature_names.h"

namespace passgym::models {

// Goes up when a name or its meaning changes.
inline constexpr int kCodeFeatureVersion = 1;

// Every site's features start with these.
inline constexpr auto kTargetNames =
    std::to_array<std::string_view>({"X86", "AArch64", "Arm", "RiscV", "HasWidePointers",
                                     "IsLinked", "IsPositionIndependent", "HasUnwindTables"});

inline constexpr auto kKindNames = std::to_array<std::string_view>(
    {"Return",   "Jump",     "Branch",  "Switch",    "Exception",  "Unreachable", "Add",
     "Subtract", "Multiply", "Divide",  "Shift",     "And",        "OrXor",       "Alloca",
     "Load",     "Store",    "Address", "Truncate",  "ZeroExtend", "SignExtend",  "OtherCast",
     "Compare",  "Phi",      "Call",    "Intrinsic", "Select",     "Aggregate",   "Other"});

inline constexpr auto kBodyNames = std::to_array<std::string_view>(
    {// The function as a whole.
     "Arguments", "IsVariadic", "ReturnsValue", "IsLocal", "IsShared", "IsCold", "IsForSpeed",
     "MayThrow", "HasFramePointer", "HasStackProtector", "FrameBytes", "Uses",
     // Blocks.
     "Blocks", "Edges", "CriticalEdges", "BlocksWithManyEntries", "TinyBlocks", "LargestBlock",
     "EntryInstructions", "EntriesToReturn", "ReturnsBeforeCalls", "PhiInputs", "ConstantPhiInputs",
     "LoopPhis", "NarrowPhis", "BranchesStartingAlike", "JoinsEndingAlike", "BranchesToNext",
     "WeightedBranches", "JoinedConditions", "EqualityTests", "TestsOfZero", "SelectsOfConstants",
     // Operands.
     "Zeros", "ByteConstants", "ShortConstants", "LongConstants", "RepeatedConstants", "GlobalUses",
     "RepeatedGlobals", "NarrowOperations", "WideOperations", "ValuesWithManyUses",
     // Loads and stores.
     "ByteAccesses", "ShortAccesses", "WordAccesses", "WideAccesses", "StoresOfConstants",
     "OffsetsOfZero", "OffsetsBelow32", "OffsetsBelow128", "OffsetsBelow1024", "LongOffsets",
     "IndexedAccesses", "MostAccessesToBase", "MostFarAccessesToBase", "RepeatedLoads",
     "ShortCopies", "MediumCopies", "LongCopies",
     // Calls.
     "CallArguments", "MostCallArguments", "CallsWithOverFourArguments",
     "CallsWithOverSixArguments", "ConstantArguments", "StackAddressArguments", "RepeatedCallees",
     "CallsThatEnd", "CallsBeforeReturn", "BlocksWithCalls",
     // Values that other blocks use.
     "FarCasts", "FarAddresses", "FarCompares", "FarLoads", "FarOthers", "UsedInOneOtherBlock",
     "HoistedValues", "HoistedAddresses", "HoistedLoads", "UsedAfterLoop",
     // Values that need a register at once.
     "MostLive", "MostLiveInLoop", "MostLiveAcrossCall", "LiveAcrossCalls",
     "ArgumentsLiveAcrossCalls", "CheapValuesLiveAcrossCalls", "LiveAtCalls", "LiveAtBlockEnds"});

// For each, the runs that changed the function, or one that was inlined into it.
inline constexpr auto kWatchedPasses = std::to_array<std::string_view>({"aggressive-instcombine",
                                                                        "bdce",
                                                                        "constraint-elimination",
                                                                        "correlated-propagation",
                                                                        "dse",
                                                                        "early-cse",
                                                                        "gvn",
                                                                        "indvars",
                                                                        "instcombine",
                                                                        "jump-threading",
                                                                        "licm",
                                                                        "loop-deletion",
                                                                        "loop-idiom",
                                                                        "loop-rotate",
                                                                        "loop-unroll",
                                                                        "loop-unroll-full",
                                                                        "memcpyopt",
                                                                        "mldst-motion",
                                                                        "reassociate",
                                                                        "sccp",
                                                                        "simple-loop-unswitch",
                                                                        "simplifycfg",
                                                                        "slp-vectorizer",
                                                                        "sroa",
                                                                        "tailcallelim",
                                                                        "vector-combine",
                                                                        "inline"});

// The calls to one function that the inliner asked about.
inline constexpr auto kCallNames = std::to_array<std::string_view>(
    {"Inlined", "Declined", "Callers", "LeastCost", "MostCost", "MeanCost", "MeanSaving",
     "ConstantArguments", "StackAddressArguments", "CallsBeforeReturn", "UnusedResults", "Invokes",
     "LargestCaller", "SmallestCaller", "IsLeft", "IsAddressTaken", "HasInlineHint"});

inline constexpr auto kModuleNames = std::to_array<std::string_view>(
    {"SmallFunctions", "LeafFunctions", "SharedFunctions", "Inlined", "Declined", "DataBytes"});

using RawFeatures = std::vector<int>;

// The general counts, the kinds, the body's counts, and the passes.
inline constexpr size_t kFunctionFeatureCount =
    kFeatureNames.size() + kKindNames.size() + kBodyNames.size() + kWatchedPasses.size();
// The general counts and the kinds of all functions, and the module's own.
inline constexpr size_t kModuleFeatureCount =
    kFeatureNames.size() + kKindNames.size() + kModuleNames.size();

struct FunctionFeatures {
  // As the baseline leaves it or, if it is gone, as the inliner saw it.
  RawFeatures code;
  RawFeatures calls;  // Empty if the inliner never asked about it.
  bool is_left = false;
  std::vector<std::string> family;   // The functions that are gone into it alone.
  std::vector<std::string> callers;  // That the inliner asked for.
};

struct ProgramFeatures {
  static ProgramFeatures Parse(std::string_view text);
  std::string Text() const;

  RawFeatures target;
  RawFeatures module;
  std::map<std::string, FunctionFeatures> functions;  // By plan::PipelineName.
};

}  // namespace passgym::models
