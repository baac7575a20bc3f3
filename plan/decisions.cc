#include "plan/decisions.h"

#include <algorithm>
#include <concepts>
#include <ranges>
#include <utility>

namespace passgym::plan {
namespace {

using enum Site;
using enum Form;
using enum Targets;
using enum Guard;

// Assumptions that several rows share.
constexpr std::string_view kClangRunsIt =
    "Clang runs this pass too; it is as sound in another place, on any valid IR.";
constexpr std::string_view kClangStage =
    "Clang's own passes; no check, inlining or float depends on how often they run.";
constexpr std::string_view kOnlyOptimises =
    "The pass only optimises; no check, jump or float depends on its running.";
constexpr std::string_view kOnlyWeighs =
    "It changes a cost or a limit; LLVM's tests of what is legal stay as they are.";
constexpr std::string_view kOnlyDeclines =
    "It turns off an optimisation that correct code does not need.";
constexpr std::string_view kInlinesFreely =
    "No check, symbol, section or float depends on which calls are inlined.";
constexpr std::string_view kUnrollsFreely =
    "No counter that becomes a constant changes how a float is rounded.";
constexpr std::string_view kOnlyPlaces =
    "It moves or pads blocks; the program does not depend on where they lie.";
constexpr std::string_view kOnlyAllocates =
    "It changes which of the valid assignments of registers is preferred.";
constexpr std::string_view kOnlySchedules =
    "It picks another order, and takes no two stores to be apart by their types alone.";
constexpr std::string_view kStaysOffNeon =
    "No float arithmetic moves to 32-bit ARM's NEON, which flushes subnormals.";
constexpr std::string_view kNoLeaveToReorder =
    "The hint alone gives LLVM no leave to reorder a float sum.";

template <std::same_as<Targets>... Each>
Targets AllBut(Each... targets) {
  return static_cast<Targets>(
      (static_cast<unsigned>(kAll) & ... & ~static_cast<unsigned>(targets)));
}

// "-name=value" without its value.
std::string_view NameOf(std::string_view option) { return option.substr(0, option.find('=')); }

Decision Action(std::string_view name, Site site, Guard guard, std::string_view assumes) {
  return {name, site, kAction, {name}, kAll, guard, assumes};
}

// The name is "without-PASS".
Decision Omission(std::string_view name) {
  return {name, kFunction, kOmission,     {name.substr(name.find('-') + 1)},
          kAll, kProtect,  kOnlyOptimises};
}

// The row is named after the option of its first choice.
Decision Option(Form form, std::vector<std::string_view> choices, Targets targets, Guard guard,
                std::string_view assumes) {
  const std::string_view name = NameOf(choices.front()).substr(1);
  return {name, kModule, form, std::move(choices), targets, guard, assumes};
}

}  // namespace

std::span<const Decision> Decisions() {
  // Threads may outlive static objects.
  static const auto& table = *new std::vector<Decision>{
      {"opening",
       kModule,
       kOpening,
       {"baseline-early baseline-simplify baseline-late", "baseline-early baseline-inline",
        "baseline-early inline baseline-late", "baseline-early baseline-late"},
       kAll,
       kProtect,
       kClangStage},
      Action("baseline", kModule, kProtect, kClangStage),
      Action("baseline-early", kModule, kProtect, kClangStage),
      Action("baseline-inline", kModule, kProtect, kClangStage),
      Action("baseline-late", kModule, kProtect, kClangStage),
      Action("baseline-simplify", kFunction, kProtect, kClangStage),
      {"inlining", kCall, kInlining, {"always", "never"}, kAll, kProtect, kInlinesFreely},
      Action("always-inline", kModule, kProtect, kInlinesFreely),
      Action("constmerge", kModule, kNone, kClangRunsIt),
      Action("deadargelim", kModule, kNone, kClangRunsIt),
      Action("elim-avail-extern", kModule, kProtect,
             "Each body that it drops is also defined elsewhere, and need not be inlined."),
      Action("globaldce", kModule, kNone, kClangRunsIt),
      Action("globalopt", kModule, kNone, kClangRunsIt),
      Action("inferattrs", kModule, kNone, kClangRunsIt),
      Action("ipsccp", kModule, kNone, kClangRunsIt),
      Action("mergefunc", kModule, kSameIdentity,
             "The program cannot tell the functions apart by address, type or section."),
      Action("module-inline", kModule, kProtect, kInlinesFreely),
      Action("partial-inliner", kModule, kPrecondition,
             "The function has no section of its own, which the part split off would leave."),
      Action("rpo-function-attrs", kModule, kNone, kClangRunsIt),
      Action("argpromotion", kModule, kNone, kClangRunsIt),
      Action("function-attrs", kModule, kNone, kClangRunsIt),
      Action("inline", kModule, kProtect, kInlinesFreely),
      Action("adce", kFunction, kNone, kClangRunsIt),
      Action("aggressive-instcombine", kFunction, kNone, kClangRunsIt),
      Action("bdce", kFunction, kNone, kClangRunsIt),
      Action("break-crit-edges", kFunction, kNone, "It only puts empty blocks on edges."),
      Action("consthoist", kFunction, kNone,
             "The back end runs it too; a constant that must be an immediate stays one."),
      Action("constraint-elimination", kFunction, kNone, kClangRunsIt),
      Action("correlated-propagation", kFunction, kNone, kClangRunsIt),
      Action("dce", kFunction, kNone, "It deletes only unused instructions that have no effects."),
      Action("div-rem-pairs", kFunction, kNone, kClangRunsIt),
      Action("dse", kFunction, kNone, kClangRunsIt),
      Action("early-cse", kFunction, kNone, kClangRunsIt),
      Action("early-cse-memssa", kFunction, kNone, kClangRunsIt),
      Action("gvn", kFunction, kNone, kClangRunsIt),
      Action("gvn-no-pre", kFunction, kNone, kClangRunsIt),
      Action("gvn-memssa", kFunction, kNone,
             "In LLVM 22 it is gvn without memory: that part is not reached (llvm#193938)."),
      Action("gvn-hoist", kFunction, kPrecondition,
             "Equal calls have equal attributes: it keeps those of one, such as a range."),
      Action("infer-alignment", kFunction, kNone, kClangRunsIt),
      Action("instcombine-once", kFunction, kNone, kClangRunsIt),
      Action("instsimplify", kFunction, kNone, kClangRunsIt),
      Action("jump-threading", kFunction, kNone, kClangRunsIt),
      Action("lcssa", kFunction, kNone, kClangRunsIt),
      Action("loop-load-elim", kFunction, kNone, kClangRunsIt),
      Action("loop-simplify", kFunction, kNone, kClangRunsIt),
      Action("loop-unroll", kFunction, kProtect, kUnrollsFreely),
      Action("loop-vectorize", kFunction, kPrecondition,
             "Loops are rotated: otherwise it may load past the end of a buffer."),
      Action("lower-constant-intrinsics", kFunction, kProtect,
             "Object sizes and tests for constants are already settled as clang settles them."),
      Action("lower-expect", kFunction, kNone, kClangRunsIt),
      Action("lower-switch", kFunction, kNone, "It only turns a switch into comparisons."),
      Action("mem2reg", kFunction, kNone, kClangRunsIt),
      Action("memcpyopt", kFunction, kNone, kClangRunsIt),
      Action("mergereturn", kFunction, kPrecondition,
             "No call that must be a jump loses the return that follows it."),
      Action("mldst-motion-split", kFunction, kNone, kClangRunsIt),
      Action("nary-reassociate", kFunction, kNone,
             "It reuses an equal integer sum or address only if that adds no poison."),
      Action("reassociate", kFunction, kNone, kClangRunsIt),
      Action("reg2mem", kFunction, kKeepJumps,
             "No call that must be a jump gets a store between it and its return."),
      Action("scalarizer", kFunction, kPrecondition,
             "No float vector leaves 32-bit ARM's NEON, which flushes subnormals."),
      Action("sccp", kFunction, kNone, kClangRunsIt),
      Action("simplifycfg", kFunction, kNone, kClangRunsIt),
      Action("simplifycfg-hoist-sink", kFunction, kNone, kClangRunsIt),
      Action("simplifycfg-no-speculation", kFunction, kNone, kClangRunsIt),
      Action("simplifycfg-switches", kFunction, kNone, kClangRunsIt),
      Action("sink", kFunction, kPrecondition,
             "Every alloca is static: it moves a dynamic one past a stacksave."),
      Action("slp-vectorizer", kFunction, kNone, kClangRunsIt),
      Action("speculative-execution", kFunction, kNone,
             "It hoists only instructions that cannot trap and have no effects."),
      Action("sroa", kFunction, kNone, kClangRunsIt),
      Action("tailcallelim", kFunction, kNone, kClangRunsIt),
      Action("vector-combine", kFunction, kNone, kClangRunsIt),
      Action("indvars", kLoop, kNone, kClangRunsIt),
      Action("loop-deletion", kLoop, kNone, kClangRunsIt),
      Action("loop-idiom", kLoop, kNone, kClangRunsIt),
      Action("loop-instsimplify", kLoop, kNone, kClangRunsIt),
      Action("loop-reduce", kLoop, kNone,
             "The back end runs it too; it is as sound earlier, on any valid IR."),
      Action("loop-rotate", kLoop, kNone, kClangRunsIt),
      Action("loop-simplifycfg", kLoop, kNone, kClangRunsIt),
      Action("loop-unroll-full", kLoop, kProtect, kUnrollsFreely),
      Action("simple-loop-unswitch", kLoop, kNone, kClangRunsIt),
      Action("licm", kLoop, kNone, kClangRunsIt),
      Action("licm-no-speculation", kLoop, kNone, kClangRunsIt),
      Action("lnicm", kLoop, kNone, "It is licm, with the same tests, on a whole nest at once."),
      Omission("without-licm"),
      Omission("without-indvars"),
      Omission("without-instcombine"),
      Omission("without-jump-threading"),
      Omission("without-simplifycfg"),
      Omission("without-gvn"),
      Omission("without-early-cse"),
      Omission("without-loop-unroll-full"),
      Omission("without-correlated-propagation"),
      Omission("without-vector-combine"),
      Omission("without-sroa"),
      {"without-tailcallelim",
       kFunction,
       kOmission,
       {"tailcallelim"},
       kAll,
       kKeepJumps,
       "No call that may recur needs it to become a jump or a loop."},
      Omission("without-slp-vectorizer"),
      Omission("without-mldst-motion"),
      Omission("without-aggressive-instcombine"),
      Omission("without-reassociate"),
      Omission("without-constraint-elimination"),
      Omission("without-loop-rotate"),
      Omission("without-simple-loop-unswitch"),
      Omission("without-loop-idiom"),
      Omission("without-bdce"),
      Omission("without-memcpyopt"),
      Omission("without-dse"),
      Omission("without-lower-expect"),
      Omission("without-div-rem-pairs"),
      Omission("without-loop-unroll"),
      {"frame-pointer",
       kFunction,
       kAttribute,
       {"frame-pointer"},
       kAll,
       kUsualFunctions,
       "No inline assembly or calling convention has its own use for the register."},
      {"no-minsize", kFunction, kAttribute, {"no-minsize"}, kAll, kUsualFunctions, kOnlyWeighs},
      {"no-jump-tables",
       kFunction,
       kAttribute,
       {"no-jump-tables"},
       kAll,
       kUsualFunctions,
       kOnlyDeclines},
      {"no-tail-calls",
       kFunction,
       kAttribute,
       {"no-tail-calls"},
       kAll,
       kKeepJumps,
       "No call in the function may recur."},
      {"no-red-zone",
       kFunction,
       kAttribute,
       {"no-red-zone"},
       kX86With64Bits,
       kUsualFunctions,
       "It only makes the function reserve the stack that it uses."},
      {"no-float",
       kFunction,
       kAttribute,
       {"no-float"},
       kAll,
       kPrecondition,
       "No atomic is wider than a pointer: a load of one would then write."},
      {"tune",
       kFunction,
       kAttribute,
       {"tune=k8", "tune=slm"},
       kX86,
       kUsualFunctions,
       "It picks among the instructions that the function may use anyway."},
      Option(kPassOption,
             {"-inline-threshold=20", "-inline-threshold=45", "-inline-threshold=-10",
              "-inline-threshold=50", "-inline-threshold=3000"},
             kAll, kProtect, kInlinesFreely),
      Option(kBackEndOption, {"-disable-lsr"}, kAll, kNone, kOnlyDeclines),
      Option(kBackEndOption, {"-apply-ext-tsp-for-size"}, kAll, kNone, kOnlyPlaces),
      Option(kBackEndOption, {"-disable-block-placement"}, kAll, kNone, kOnlyPlaces),
      Option(kBackEndOption, {"-disable-machine-licm"}, kAll, kNone, kOnlyDeclines),
      Option(kBackEndOption, {"-disable-machine-cse"}, kAll, kNone, kOnlyDeclines),
      Option(kBackEndOption, {"-no-x86-call-frame-opt"}, kX86, kNone, kOnlyDeclines),
      Option(kBackEndOption, {"-x86-br-merging-base-cost=-1"}, kX86, kNone, kOnlyWeighs),
      Option(kBackEndOption, {"-disable-x86-lea-opt"}, kX86, kNone, kOnlyDeclines),
      Option(kBackEndOption, {"-greedy-reverse-local-assignment"}, kAll, kNone, kOnlyAllocates),
      Option(kBackEndOption, {"-split-spill-mode=size"}, kAll, kNone, kOnlyAllocates),
      Option(kBackEndOption, {"-enable-shrink-wrap=false"}, kAll, kNone, kOnlyDeclines),
      Option(kBackEndOption, {"-disable-machine-sink"}, kAll, kNone, kOnlyDeclines),
      Option(kBackEndOption, {"-machine-sink-split=false"}, kAll, kNone, kOnlyDeclines),
      Option(kBackEndOption, {"-regalloc-csr-first-time-cost=16384"}, kAll, kNone, kOnlyAllocates),
      Option(kBackEndOption, {"-misched=ilpmin"}, kAll, kPrecondition, kOnlySchedules),
      Option(kBackEndOption, {"-enable-misched=false"}, kAll, kNone, kOnlyDeclines),
      Option(kBackEndOption, {"-pre-RA-sched=list-burr"}, kAll, kPrecondition, kOnlySchedules),
      // 32-bit ARM's cost of a loop has no count of instructions.
      Option(kPassOption, {"-lsr-insns-cost=false"}, AllBut(kArm, kAArch64), kNone, kOnlyWeighs),
      Option(kBackEndOption, {"-disable-phi-elim-edge-splitting"}, kAll, kNone, kOnlyDeclines),
      Option(kBackEndOption, {"-disable-postra-machine-sink"}, kAll, kNone, kOnlyDeclines),
      Option(kBackEndOption, {"-enable-ipra"}, kX86With64Bits, kKnownClobbers,
             "The callee that runs is the one compiled, and LLVM sees all that it clobbers."),
      Option(kBackEndOption,
             {"-enable-machine-outliner=always",
              "-enable-machine-outliner=always -outliner-benefit-threshold=20"},
             kAll, kNoPrescribedCode,
             "No entry, exit or section is prescribed; no Windows unwinding (llvm#213862)."),
      Option(kPassOption, {"-unroll-full-max-count=0"}, kAll, kProtect, kUnrollsFreely),
      Option(kPassOption, {"-unroll-threshold=1500", "-unroll-threshold=600"}, kAll, kProtect,
             kUnrollsFreely),
      Option(kPassOption, {"-unroll-runtime=false"}, kAll, kProtect, kUnrollsFreely),
      // RISC-V vectorises an epilogue only when forced to.
      Option(kPassOption, {"-epilogue-vectorization-minimum-VF=2"}, AllBut(kRiscV), kNone,
             kOnlyWeighs),
      Option(kPassOption, {"-epilogue-vectorization-force-VF=4"}, kAll, kNone,
             "The vectoriser uses the width only where it has a legal plan for it."),
      Option(kPassOption, {"-enable-epilogue-vectorization=false"}, AllBut(kRiscV), kNone,
             kOnlyDeclines),
      Option(kPassOption, {"-vectorizer-maximize-bandwidth"}, kAll, kNone, kOnlyWeighs),
      Option(kPassOption, {"-enable-interleaved-mem-accesses=false"}, kAll, kNone, kOnlyDeclines),
      // These three have it on wherever they have masks.
      Option(kPassOption, {"-enable-masked-interleaved-mem-accesses"},
             AllBut(kAArch64, kArm, kRiscV), kNone,
             "A masked access leaves the lanes that are off untouched."),
      Option(kPassOption, {"-enable-mem-access-versioning=false"}, kAll, kNone, kOnlyDeclines),
      Option(kPassOption, {"-slp-threshold=-20", "-slp-threshold=1000"}, kAll, kProtect,
             kStaysOffNeon),
      Option(kPassOption, {"-enable-load-pre=false"}, kAll, kNone, kOnlyDeclines),
      Option(kPassOption, {"-two-entry-phi-node-folding-threshold=32"}, kAll, kNone, kOnlyWeighs),
      Option(kBackEndOption, {"-x86-cmov-converter=false"}, kX86, kNone, kOnlyDeclines),
      // These two have a limit of their own.
      Option(kPassOption, {"-min-jump-table-entries=100"}, AllBut(kAArch64, kRiscV), kNone,
             kOnlyWeighs),
      Option(kBackEndOption, {"-tail-dup-placement-threshold=12"}, kAll, kNone, kOnlyWeighs),
      Option(kBackEndOption, {"-x86-experimental-pref-innermost-loop-alignment=6"}, kX86, kNone,
             kOnlyPlaces),
      Option(kBackEndOption, {"-align-all-functions=6"}, kAll, kNone,
             "It only pads; a function that asks for more alignment keeps it."),
      Action("profile", kModule, kPrecondition,
             "No call that writes memory is sunk into a cold block of a loop (llvm#213025)."),
      Action("specialize", kFunction, kTestedAtEntry,
             "Its facts are tested at entry, and no other thread is handed the buffers."),
      {"interchange",
       kLoop,
       kAction,
       {"interchange", "interchange-always", "interchange-early"},
       kAll,
       kPrecondition,
       "Bounds are rectangular, with no atomic or chosen value (llvm#202220, llvm#202089)."},
      Action("tidy", kFunction, kProtect, kClangStage),
      Action("split-ranges", kLoop, kNone,
             "The tests that it drops are proved for the middle range; the rest keep theirs."),
      Action("version-loops", kLoop, kNone,
             "Pointers count as distinct only behind a run-time test of their ranges."),
      {"unroll-up-to",
       kLoop,
       kAction,
       {"unroll-up-to=16", "unroll-up-to=48", "unroll-up-to=128"},
       kAll,
       kProtect,
       kUnrollsFreely},
      {"jam",
       kLoop,
       kAction,
       {"jam=2", "jam=4", "jam=8", "jam=16"},
       kAll,
       kPrecondition,
       "No store hits one address from two outer trips; no vector access (llvm#84796)."},
      {"bits",
       kFunction,
       kAction,
       {"bits=128", "bits=256"},
       kX86,
       kNone,
       "It is a preference; vectors that the source names keep their width."},
      {"no-gather",
       kFunction,
       kAction,
       {"no-gather"},
       kX86,
       kNone,
       "It is a preference; it adds and removes no instruction set."},
      {"width",
       kLoop,
       kAction,
       {"width=1", "width=2", "width=4", "width=8", "width=16", "width=32", "width=64"},
       kAll,
       kSumsInOrder,
       "The loop has no exact float sum, which a width gives LLVM leave to reorder."},
      {"interleave",
       kLoop,
       kAction,
       {"interleave=1", "interleave=2", "interleave=4", "interleave=8"},
       kAll,
       kSumsInOrder,
       kNoLeaveToReorder},
      Action("fold-tail", kLoop, kSumsInOrder, kNoLeaveToReorder),
      {"unroll",
       kLoop,
       kAction,
       {"unroll=1", "unroll=2", "unroll=4", "unroll=8"},
       kAll,
       kProtect,
       kUnrollsFreely},
      Action("simplify-again", kFunction, kProtect, kClangStage),
      Action("vectorize-again", kModule, kProtect, kClangStage),
  };
  return table;
}

const Decision* DecisionForOption(std::string_view option) {
  for (const Decision& decision : Decisions()) {
    if (decision.form != Form::kPassOption && decision.form != Form::kBackEndOption) continue;
    for (const std::string_view choice : decision.choices) {
      for (const auto word : std::views::split(choice, ' ')) {
        if (NameOf({word.begin(), word.end()}) == NameOf(option)) return &decision;
      }
    }
  }
  return nullptr;
}

}  // namespace passgym::plan
