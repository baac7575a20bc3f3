// The rows of the table of decisions. A new row goes at the end.

#include <concepts>
#include <format>
#include <utility>

#include "plan/decisions.h"

namespace passgym::plan {
namespace {

using enum Effect::Kind;
using enum Form;
using enum Goals;
using enum Guard;
using enum Targets;
using Names = std::vector<std::string>;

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
constexpr std::string_view kOnlyRepeats =
    "It repeats an instruction that has no effect, but not between a call and its return.";
constexpr std::string_view kOnlyAllocates =
    "It changes which of the valid assignments of registers is preferred.";
constexpr std::string_view kOnlySchedules =
    "It picks another order, and takes no two stores to be apart by their types alone.";
constexpr std::string_view kStaysOffNeon =
    "No float arithmetic moves to 32-bit ARM's NEON, which flushes subnormals.";
constexpr std::string_view kNoLeaveToReorder =
    "The hint alone gives LLVM no leave to reorder a float sum.";

// What a loop transformation needs after it, before the vectoriser can see the new loops clearly.
constexpr std::string_view kTidy =
    "instcombine<no-verify-fixpoint>,simplifycfg,gvn,loop-mssa(licm),"
    "instcombine<no-verify-fixpoint>,dse";

template <std::same_as<Targets>... Each>
Targets AllBut(Each... targets) {
  return static_cast<Targets>(
      (static_cast<unsigned>(kAll) & ... & ~static_cast<unsigned>(targets)));
}

template <typename Make>
std::vector<Alternative> EachOf(const Names& names, const Make& effects_of) {
  std::vector<Alternative> alternatives;
  for (const std::string& name : names) alternatives.push_back({name, effects_of(name)});
  return alternatives;
}

std::string BeforeSign(const std::string& name) { return name.substr(0, name.find('=')); }

// `passes` are module passes, or one list of the form "function(...)".
Decision Pass(const std::string& name, const std::string& passes, Guard guard,
              std::string_view assumes, std::string_view contrary_flag = "") {
  const Effect effect = Effect::Running(passes, kEndSlot);
  return {name,    effect.kind == kStep ? kModulePass : kFunctionPass,
          kBoth,   {{name, {effect}}},
          kAll,    guard,
          assumes, contrary_flag};
}

Decision Stage(const std::string& name) { return Pass(name, name, kProtect, kClangStage); }

// The name is "without-PASS".
Decision Omission(const std::string& name, Guard guard = kProtect,
                  std::string_view assumes = kOnlyOptimises) {
  return {name, kOmission, kSize,  {{name, {Effect::Omitting(name.substr(kOmissionLead.size()))}}},
          kAll, guard,     assumes};
}

Decision Attribute(const Names& names, Targets targets, Guard guard, std::string_view assumes,
                   std::string_view contrary_flag = "") {
  const auto effects_of = [](const std::string& name) {
    return std::vector<Effect>{{kSetAttribute, "passgym-attribute<" + name + ">", kEndSlot}};
  };
  return {BeforeSign(names.front()),
          kAttribute,
          kSize,
          EachOf(names, effects_of),
          targets,
          guard,
          assumes,
          contrary_flag};
}

// The name is "skip-PASS".
Decision Skip(const std::string& name, Targets targets) {
  return Attribute({name}, targets, kUsualFunctions, kOnlyDeclines);
}

// The row is named after its first option.
Decision Option(Goals goals, Form form, const Names& options, Targets targets, Guard guard,
                std::string_view assumes) {
  const auto effects_of = [](const std::string& name) {
    return std::vector<Effect>{{kOption, name}};
  };
  return {BeforeSign(options.front()).substr(1),
          form,
          goals,
          EachOf(options, effects_of),
          targets,
          guard,
          assumes};
}

Decision Transformation(const std::string& name, const std::string& passes, const char* slot,
                        Guard guard, std::string_view assumes) {
  return {name, kTransformation, kSpeed, {{name, {Effect::Running(passes, slot)}}},
          kAll, guard,           assumes};
}

std::string Tidied(std::string_view passes) {
  return std::format("function({},{})", passes, kTidy);
}

// A hint for loops, and the `passes` that are to follow it at once, if any.
Decision Hint(const Names& hints, Targets targets, Guard guard, std::string_view assumes,
              std::string_view passes = "") {
  const auto effects_of = [&](const std::string& hint) {
    const std::string marking = "passgym-loops<" + hint + ">";
    return std::vector{Effect::Running(passes.empty()
                                           ? "function(" + marking + ")"
                                           : Tidied(std::format("{},{}", marking, passes)),
                                       kBeforeVectorizerSlot)};
  };
  return {BeforeSign(hints.front()),
          kTransformation,
          kSpeed,
          EachOf(hints, effects_of),
          targets,
          guard,
          assumes};
}

std::vector<Alternative> Interchanges() {
  const std::string always = "passgym-option<loop-interchange-profitabilities=ignore>,";
  const std::string late = Tidied("loop(loop-interchange)");
  const std::string early =
      "cgscc(inline),function(sroa,simplifycfg,loop(loop-rotate,indvars),simplifycfg,"
      "loop(loop-interchange))";
  return {{"interchange", {{kStep, late, kBeforeVectorizerSlot}}},
          {"interchange-always", {{kStep, always + late, kBeforeVectorizerSlot}}},
          {"interchange-early", {{kStep, always + early, kBeforeInlinerSlot}}}};
}

// Beside its marks for size, this is how a level's passes differ from those of -Oz.
std::vector<Effect> AsAtLevel(const std::string& name) {
  std::vector<Effect> effects = {
      {kSetAttribute, "passgym-attribute<" + name + ">", kStartSlot},
      {kLoopPasses, "loop-rotate<header-duplication;no-prepare-for-lto>", "loop-rotate"},
      Effect::Omitting("loop-rotate")};
  if (name != "level=O1") {
    effects.push_back({kFunctionPasses, "loop-vectorize", "loop-vectorize"});
    effects.push_back(Effect::Omitting("loop-vectorize"));
    return effects;
  }
  for (const char* pass :
       {"aggressive-instcombine", "constraint-elimination", "correlated-propagation", "dse", "gvn",
        "jump-threading", "loop-unroll", "loop-unroll-full", "mldst-motion", "slp-vectorizer"})
    effects.push_back(Effect::Omitting(pass));
  return effects;
}

std::vector<Alternative> LoopShapes() {
  const Effect rotation{kLoopPasses, "passgym-marked-loop<rotate>", "loop-rotate"};
  const Effect unrolling{kLoopPasses, "passgym-marked-loop<unroll>", "loop-unroll-full"};
  return {{"rotate", {{kMark, "passgym-rotate-loops"}, rotation}},
          {"unroll-fully", {{kMark, "passgym-unroll-loops"}, rotation, unrolling}}};
}

Decision AtLink(Decision decision, Targets targets) {
  decision.goals = kSize;
  decision.targets = targets;
  decision.needs_link = true;
  return decision;
}

std::vector<Decision> Rows() {
  return {
      {"opening",
       kOpening,
       kSize,
       {{"baseline-early baseline-inline baseline-late"},
        {"baseline-early baseline-simplify baseline-late"},
        {"baseline-early baseline-inline"},
        {"baseline-early inline baseline-late"},
        {"baseline-early baseline-late"}},
       kAll,
       kProtect,
       kClangStage},
      Stage("baseline"),
      Stage("baseline-early"),
      Stage("baseline-inline"),
      Stage("baseline-late"),
      Stage("baseline-simplify"),
      {"inlining",
       kInlining,
       kSize,
       {{"inline=always", {{kMark, "passgym-always-inline"}}},
        {"inline=never", {{kMark, "passgym-never-inline"}}}},
       kAll,
       kProtect,
       kInlinesFreely},
      Pass("always-inline", "always-inline", kProtect, kInlinesFreely),
      Pass("constmerge", "constmerge", kNone, kClangRunsIt),
      Pass("deadargelim", "deadargelim", kNone, kClangRunsIt),
      Pass("elim-avail-extern", "elim-avail-extern", kProtect,
           "Each body that it drops is also defined elsewhere, and need not be inlined."),
      Pass("globaldce", "globaldce", kNone, kClangRunsIt),
      Pass("globalopt", "globalopt", kNone, kClangRunsIt),
      Pass("inferattrs", "inferattrs", kNone, kClangRunsIt),
      Pass("ipsccp", "ipsccp", kNone, kClangRunsIt),
      Pass("mergefunc", "mergefunc", kSameIdentity,
           "The program cannot tell the functions apart by address, type or section."),
      Pass("module-inline", "module-inline", kProtect, kInlinesFreely),
      Pass("partial-inliner", "partial-inliner", kPrecondition,
           "The function has no section of its own, which the part split off would leave."),
      Pass("rpo-function-attrs", "rpo-function-attrs", kNone, kClangRunsIt),
      Pass("argpromotion", "cgscc(argpromotion)", kNone, kClangRunsIt),
      Pass("function-attrs", "cgscc(function-attrs)", kNone, kClangRunsIt),
      Pass("inline", "cgscc(inline)", kProtect, kInlinesFreely),
      Pass("adce", "function(adce)", kNone, kClangRunsIt),
      Pass("aggressive-instcombine", "function(aggressive-instcombine)", kNone, kClangRunsIt),
      Pass("bdce", "function(bdce)", kNone, kClangRunsIt),
      Pass("break-crit-edges", "function(break-crit-edges)", kNone,
           "It only puts empty blocks on edges."),
      Pass("consthoist", "function(consthoist)", kNone,
           "The back end runs it too; a constant that must be an immediate stays one."),
      Pass("constraint-elimination", "function(constraint-elimination)", kNone, kClangRunsIt),
      Pass("correlated-propagation", "function(correlated-propagation)", kNone, kClangRunsIt),
      Pass("dce", "function(dce)", kNone,
           "It deletes only unused instructions that have no effects."),
      Pass("div-rem-pairs", "function(div-rem-pairs)", kNone, kClangRunsIt),
      Pass("dse", "function(dse)", kNone, kClangRunsIt),
      Pass("early-cse", "function(early-cse)", kNone, kClangRunsIt),
      Pass("early-cse-memssa", "function(early-cse<memssa>)", kNone, kClangRunsIt),
      Pass("gvn", "function(gvn)", kNone, kClangRunsIt),
      Pass("gvn-no-pre", "function(gvn<no-pre;no-load-pre>)", kNone, kClangRunsIt),
      Pass("gvn-memssa", "function(gvn<memoryssa;no-memdep>)", kNone,
           "In LLVM 22 it is gvn without memory: that part is not reached (llvm#193938)."),
      Pass("gvn-hoist", "function(gvn-hoist)", kPrecondition,
           "Equal calls have equal attributes: it keeps those of one, such as a range."),
      Pass("infer-alignment", "function(infer-alignment)", kNone, kClangRunsIt),
      Pass("instcombine-once", "function(instcombine<no-verify-fixpoint>)", kNone, kClangRunsIt),
      Pass("instsimplify", "function(instsimplify)", kNone, kClangRunsIt),
      Pass("jump-threading", "function(jump-threading)", kNone, kClangRunsIt),
      Pass("lcssa", "function(lcssa)", kNone, kClangRunsIt),
      Pass("loop-load-elim", "function(loop-load-elim)", kNone, kClangRunsIt),
      Pass("loop-simplify", "function(loop-simplify)", kNone, kClangRunsIt),
      Pass("loop-unroll", "function(loop-unroll)", kProtect, kUnrollsFreely),
      Pass("loop-vectorize", "function(loop-vectorize)", kPrecondition,
           "Loops are rotated: otherwise it may load past the end of a buffer."),
      Pass("lower-constant-intrinsics", "function(lower-constant-intrinsics)", kProtect,
           "Object sizes and tests for constants are already settled as clang settles them."),
      Pass("lower-expect", "function(lower-expect)", kNone, kClangRunsIt),
      Pass("lower-switch", "function(lower-switch)", kNone,
           "It only turns a switch into comparisons."),
      Pass("mem2reg", "function(mem2reg)", kNone, kClangRunsIt),
      Pass("memcpyopt", "function(memcpyopt)", kNone, kClangRunsIt),
      Pass("mergereturn", "function(mergereturn)", kPrecondition,
           "No call that must be a jump loses the return that follows it."),
      Pass("mldst-motion-split", "function(mldst-motion<split-footer-bb>)", kNone, kClangRunsIt),
      Pass("nary-reassociate", "function(nary-reassociate)", kNone,
           "It reuses an equal integer sum or address only if that adds no poison."),
      Pass("reassociate", "function(reassociate)", kNone, kClangRunsIt),
      Pass("reg2mem", "function(reg2mem)", kKeepJumps,
           "No call that must be a jump gets a store between it and its return."),
      Pass("scalarizer", "function(scalarizer)", kPrecondition,
           "No float vector leaves 32-bit ARM's NEON, which flushes subnormals."),
      Pass("sccp", "function(sccp)", kNone, kClangRunsIt),
      Pass("simplifycfg", "function(simplifycfg)", kNone, kClangRunsIt),
      Pass("simplifycfg-hoist-sink", "function(simplifycfg<hoist-common-insts;sink-common-insts>)",
           kNone, kClangRunsIt),
      Pass("simplifycfg-no-speculation",
           "function(simplifycfg<no-speculate-blocks;hoist-common-insts;sink-common-insts;"
           "bonus-inst-threshold=0>)",
           kNone, kClangRunsIt),
      Pass("simplifycfg-switches",
           "function(simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;"
           "no-keep-loops>)",
           kNone, kClangRunsIt),
      Pass("sink", "function(sink)", kPrecondition,
           "Every alloca is static: it moves a dynamic one past a stacksave."),
      Pass("slp-vectorizer", "function(slp-vectorizer)", kNone, kClangRunsIt),
      Pass("speculative-execution", "function(speculative-execution)", kNone,
           "It hoists only instructions that cannot trap and have no effects."),
      Pass("sroa", "function(sroa)", kNone, kClangRunsIt),
      Pass("tailcallelim", "function(tailcallelim)", kNone, kClangRunsIt),
      Pass("vector-combine", "function(vector-combine)", kNone, kClangRunsIt),
      Pass("indvars", "function(loop(indvars))", kNone, kClangRunsIt),
      Pass("loop-deletion", "function(loop(loop-deletion))", kNone, kClangRunsIt),
      Pass("loop-idiom", "function(loop(loop-idiom))", kNone, kClangRunsIt),
      Pass("loop-instsimplify", "function(loop(loop-instsimplify))", kNone, kClangRunsIt),
      Pass("loop-reduce", "function(loop(loop-reduce))", kNone,
           "The back end runs it too; it is as sound earlier, on any valid IR."),
      Pass("loop-rotate", "function(loop(loop-rotate))", kNone, kClangRunsIt),
      Pass("loop-simplifycfg", "function(loop(loop-simplifycfg))", kNone, kClangRunsIt),
      Pass("loop-unroll-full", "function(loop(loop-unroll-full))", kProtect, kUnrollsFreely),
      Pass("simple-loop-unswitch", "function(loop(simple-loop-unswitch))", kNone, kClangRunsIt),
      Pass("licm", "function(loop-mssa(licm))", kNone, kClangRunsIt),
      Pass("licm-no-speculation", "function(loop-mssa(licm<no-allowspeculation>))", kNone,
           kClangRunsIt),
      Pass("lnicm", "function(loop-mssa(lnicm))", kNone,
           "It is licm, with the same tests, on a whole nest at once."),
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
      Omission("without-tailcallelim", kKeepJumps,
               "No call that may recur needs it to become a jump or a loop."),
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
      Attribute({"frame-pointer"}, AllBut(kWasm), kUsualFunctions,
                "No inline assembly or calling convention has its own use for the register.",
                "-fomit-frame-pointer"),
      Attribute({"no-minsize"}, kAll, kUsualFunctions, kOnlyWeighs),
      Attribute({"no-jump-tables"}, kAll, kUsualFunctions, kOnlyDeclines, "-fjump-tables"),
      Attribute({"no-tail-calls"}, kAll, kKeepJumps, "No call in the function may recur.",
                "-foptimize-sibling-calls"),
      Attribute({"no-red-zone"}, kX86With64Bits, kUsualFunctions,
                "It only makes the function reserve the stack that it uses.", "-mred-zone"),
      Attribute({"no-float"}, kAll, kPrecondition,
                "No atomic is wider than a pointer: a load of one would then write."),
      Attribute({"tune=k8", "tune=slm"}, kX86, kUsualFunctions,
                "It picks among the instructions that the function may use anyway.", "-mtune="),
      Option(kBoth, kPassOption,
             {"-inline-threshold=20", "-inline-threshold=45", "-inline-threshold=-10",
              "-inline-threshold=50", "-inline-threshold=3000"},
             kAll, kProtect, kInlinesFreely),
      Option(kBoth, kBackEndOption, {"-disable-lsr"}, kAll, kNone, kOnlyDeclines),
      Option(kSize, kBackEndOption, {"-apply-ext-tsp-for-size"}, AllBut(kWasm), kNone, kOnlyPlaces),
      Option(kSize, kBackEndOption, {"-disable-block-placement"}, AllBut(kWasm), kNone,
             kOnlyPlaces),
      Option(kSize, kBackEndOption, {"-disable-machine-licm"}, kAll, kNone, kOnlyDeclines),
      Option(kSize, kBackEndOption, {"-disable-machine-cse"}, kAll, kNone, kOnlyDeclines),
      Option(kSize, kBackEndOption, {"-no-x86-call-frame-opt"}, kX86, kNone, kOnlyDeclines),
      Option(kSize, kBackEndOption, {"-x86-br-merging-base-cost=-1"}, kX86, kNone, kOnlyWeighs),
      Option(kSize, kBackEndOption, {"-disable-x86-lea-opt"}, kX86, kNone, kOnlyDeclines),
      Option(kSize, kBackEndOption, {"-greedy-reverse-local-assignment"}, AllBut(kWasm), kNone,
             kOnlyAllocates),
      Option(kSize, kBackEndOption, {"-split-spill-mode=size"}, AllBut(kWasm), kNone,
             kOnlyAllocates),
      Option(kSize, kBackEndOption, {"-enable-shrink-wrap=false"}, AllBut(kWasm), kNone,
             kOnlyDeclines),
      Option(kSize, kBackEndOption, {"-disable-machine-sink"}, kAll, kNone, kOnlyDeclines),
      Option(kSize, kBackEndOption, {"-machine-sink-split=false"}, kAll, kNone, kOnlyDeclines),
      Option(kSize, kBackEndOption, {"-regalloc-csr-first-time-cost=16384"}, AllBut(kWasm), kNone,
             kOnlyAllocates),
      Option(kSize, kBackEndOption, {"-misched=ilpmin"}, AllBut(kWasm), kPrecondition,
             kOnlySchedules),
      Option(kBoth, kBackEndOption, {"-enable-misched=false"}, kAll, kNone, kOnlyDeclines),
      Option(kSize, kBackEndOption, {"-pre-RA-sched=list-burr"}, kAll, kPrecondition,
             kOnlySchedules),
      // 32-bit ARM's cost of a loop has no count of instructions.
      Option(kSize, kPassOption, {"-lsr-insns-cost=false"}, AllBut(kArm, kAArch64), kNone,
             kOnlyWeighs),
      Option(kSize, kBackEndOption, {"-disable-phi-elim-edge-splitting"}, kAll, kNone,
             kOnlyDeclines),
      Option(kSize, kBackEndOption, {"-disable-postra-machine-sink"}, AllBut(kWasm), kNone,
             kOnlyDeclines),
      Option(kSize, kBackEndOption, {"-enable-ipra"}, kX86With64Bits, kKnownClobbers,
             "The callee that runs is the one compiled, and LLVM sees all that it clobbers."),
      // LLVM leaves the new function's unwind entry out of its sums, so a higher bar may pay.
      {"enable-machine-outliner",
       kBackEndOption,
       kSize,
       {{"-enable-machine-outliner=always", {{kOption, "-enable-machine-outliner=always"}}},
        {"outline-sparingly",
         {{kOption, "-enable-machine-outliner=always"},
          {kOption, "-outliner-benefit-threshold=20"}}}},
       AllBut(kWasm),
       kNoPrescribedCode,
       "No entry, exit or section is prescribed; no Windows unwinding (llvm#213862)."},
      Option(kSpeed, kPassOption, {"-unroll-full-max-count=0"}, kAll, kProtect, kUnrollsFreely),
      Option(kSpeed, kPassOption, {"-unroll-threshold=1500", "-unroll-threshold=600"}, kAll,
             kProtect, kUnrollsFreely),
      Option(kSpeed, kPassOption, {"-unroll-runtime=false"}, kAll, kProtect, kUnrollsFreely),
      // RISC-V vectorises an epilogue only when forced to.
      Option(kSpeed, kPassOption, {"-epilogue-vectorization-minimum-VF=2"}, AllBut(kRiscV), kNone,
             kOnlyWeighs),
      Option(kSpeed, kPassOption, {"-epilogue-vectorization-force-VF=4"}, kAll, kNone,
             "The vectoriser uses the width only where it has a legal plan for it."),
      Option(kSpeed, kPassOption, {"-enable-epilogue-vectorization=false"}, AllBut(kRiscV), kNone,
             kOnlyDeclines),
      Option(kSpeed, kPassOption, {"-vectorizer-maximize-bandwidth"}, kAll, kNone, kOnlyWeighs),
      Option(kSpeed, kPassOption, {"-enable-interleaved-mem-accesses=false"}, kAll, kNone,
             kOnlyDeclines),
      // These three have it on wherever they have masks.
      Option(kSpeed, kPassOption, {"-enable-masked-interleaved-mem-accesses"},
             AllBut(kAArch64, kArm, kRiscV), kNone,
             "A masked access leaves the lanes that are off untouched."),
      Option(kSpeed, kPassOption, {"-enable-mem-access-versioning=false"}, kAll, kNone,
             kOnlyDeclines),
      Option(kSpeed, kPassOption, {"-slp-threshold=-20", "-slp-threshold=1000"}, kAll, kProtect,
             kStaysOffNeon),
      Option(kSpeed, kPassOption, {"-enable-load-pre=false"}, kAll, kNone, kOnlyDeclines),
      Option(kSpeed, kPassOption, {"-two-entry-phi-node-folding-threshold=32"}, kAll, kNone,
             kOnlyWeighs),
      Option(kSpeed, kBackEndOption, {"-x86-cmov-converter=false"}, kX86, kNone, kOnlyDeclines),
      // These two have a limit of their own.
      Option(kSpeed, kPassOption, {"-min-jump-table-entries=100"}, AllBut(kAArch64, kRiscV), kNone,
             kOnlyWeighs),
      Option(kSpeed, kBackEndOption, {"-tail-dup-placement-threshold=12"}, kAll, kNone,
             kOnlyWeighs),
      Option(kSpeed, kBackEndOption, {"-x86-experimental-pref-innermost-loop-alignment=6"}, kX86,
             kNone, kOnlyPlaces),
      Option(kSpeed, kBackEndOption, {"-align-all-functions=6"}, kAll, kNone,
             "It only pads; a function that asks for more alignment keeps it."),
      Transformation(
          "profile", "profile", kStartSlot, kPrecondition,
          "No call that writes memory is sunk into a cold block of a loop (llvm#213025)."),
      Transformation("specialize", "specialize", kStartSlot, kTestedAtEntry,
                     "Its facts are tested at entry, and no other thread is handed the buffers."),
      Transformation("tidy", std::format("function({})", kTidy), kBeforeVectorizerSlot, kProtect,
                     kClangStage),
      Transformation("simplify-again", "baseline-simplify", kBeforeVectorizerSlot, kProtect,
                     kClangStage),
      Transformation(
          "split-ranges", Tidied("irce"), kBeforeVectorizerSlot, kNone,
          "The tests that it drops are proved for the middle range; the rest keep theirs."),
      Transformation("version-loops", Tidied("loop(loop-versioning-licm)"), kBeforeVectorizerSlot,
                     kNone,
                     "Pointers count as distinct only behind a run-time test of their ranges."),
      {"interchange", kTransformation, kSpeed, Interchanges(), kAll, kPrecondition,
       "Bounds are rectangular, with no atomic or chosen value (llvm#202220, llvm#202089)."},
      Hint({"unroll-up-to=16", "unroll-up-to=48", "unroll-up-to=128"}, kAll, kProtect,
           kUnrollsFreely, "loop(loop-unroll-full),sroa"),
      Hint({"jam=2", "jam=4", "jam=8", "jam=16"}, kAll, kPrecondition,
           "No store hits one address from two outer trips; no vector access (llvm#84796).",
           "loop(loop-unroll-and-jam)"),
      Hint({"bits=128", "bits=256"}, kX86, kNone,
           "It is a preference; vectors that the source names keep their width."),
      Hint({"no-gather"}, kX86, kNone,
           "It is a preference; it adds and removes no instruction set."),
      Hint({"width=1", "width=2", "width=4", "width=8", "width=16", "width=32", "width=64"}, kAll,
           kSumsInOrder,
           "The loop has no exact float sum, which a width gives LLVM leave to reorder."),
      Hint({"interleave=1", "interleave=2", "interleave=4", "interleave=8"}, kAll, kSumsInOrder,
           kNoLeaveToReorder),
      // RISC-V folds every tail anyway.
      Hint({"fold-tail"}, AllBut(kRiscV), kSumsInOrder, kNoLeaveToReorder),
      Hint({"unroll=1", "unroll=2", "unroll=4", "unroll=8"}, kAll, kProtect, kUnrollsFreely),
      Transformation("vectorize-again", "baseline-late", kEndSlot, kProtect, kClangStage),
      {"level", kLevel, kSize, EachOf({"level=O1", "level=O2", "level=Os"}, AsAtLevel), kAll,
       kProtect, kClangStage},
      Attribute({"minsize"}, kAll, kUsualFunctions, kOnlyWeighs),
      {"loop", kLoopShape, kSize, LoopShapes(), kAll, kProtect, kUnrollsFreely},
      Skip("skip-machine-cse", kAll),
      Skip("skip-early-machinelicm", kAll),
      // On RISC-V the run after register allocation changed no test program.
      Skip("skip-machinelicm", AllBut(kRiscV)),
      Skip("skip-machine-sink", kAll),
      Skip("skip-postra-machine-sink", kAll),
      Skip("skip-machine-scheduler", kAll),
      Skip("skip-shrink-wrap", kAll),
      Skip("skip-block-placement", kAll),
      Skip("skip-peephole-opt", kAll),
      Skip("skip-machine-cp", kAll),
      Skip("skip-consthoist", kAll),
      Skip("skip-early-tailduplication", kAll),
      Skip("skip-tailduplication", kAll),
      // AArch64 has hardly any instruction with two addresses.
      Skip("skip-twoaddressinstruction", AllBut(kAArch64)),
      Skip("skip-lrshrink", kX86),
      Skip("skip-x86-optimize-leas", kX86),
      Skip("skip-x86-cf-opt", kX86),
      Skip("skip-x86-avoid-sfb", kX86),
      Skip("skip-x86-fixup-bw-insts", kX86),
      Skip("skip-x86-fixup-leas", kX86),
      Skip("skip-x86-cmov-conversion", kX86),
      Attribute({"likely=loop", "likely=first", "likely=second", "likely=next", "likely=join",
                 "likely=short"},
                kAll, kUsualFunctions, kOnlyWeighs),
      Attribute({"blocks=reversed", "blocks=sorted"}, kAll, kUsualFunctions, kOnlyPlaces),
      // On 32-bit ARM it changed no test program.
      Attribute({"copy-casts"}, AllBut(kArm), kUsualFunctions, kOnlyRepeats),
      Attribute({"copy-addresses"}, kAll, kUsualFunctions, kOnlyRepeats),
      {"advice",
       kAdvice,
       kSize,
       {{"inline=yes", {{kAdvise, "yes"}}}, {"inline=no", {{kAdvise, "no"}}}},
       kAll,
       kProtect,
       kInlinesFreely},
      Option(kSize, kBackEndOption, {"-join-splitedges"}, AllBut(kX86), kNone, kOnlyAllocates),
      Option(kSize, kBackEndOption, {"-join-globalcopies=true"}, kArm, kNone, kOnlyAllocates),
      Option(kSize, kBackEndOption, {"-aggressive-machine-cse"}, kRiscV, kNone, kOnlyWeighs),
      // AArch64 has it on already.
      Option(kSize, kPassOption, {"-lsr-drop-solution"}, AllBut(kX86, kAArch64), kNone,
             kOnlyWeighs),
      AtLink(Pass("no-plt", "passgym-no-plt", kNone,
                  "The executable's C library has each function that it was linked with."),
             kX86With64Bits),
      AtLink(Attribute({"save-restore"}, kRiscV, kUsualFunctions,
                       "No register is reserved, and nothing unwinds or guards the routines.",
                       "-mno-save-restore"),
             kRiscV),
      AtLink(Pass("outline-more", "passgym-outline", kNoPrescribedCode,
                  "No new call overwrites the red zone or a live register, and each frame that "
                  "can be unwound still can.",
                  "-mno-outline"),
             AllBut(kX86With32Bits, kAArch64, kOthers)),
      Attribute({"reassign-registers"}, AllBut(kX86With32Bits, kAArch64, kWasm, kOthers),
                kUsualFunctions, kOnlyAllocates),
      Attribute({"shorten-branches"}, AllBut(kAArch64, kWasm, kOthers), kUsualFunctions,
                "A branch that it goes through is sure to be taken, and has the same frame."),
      Attribute({"rebase=add", "rebase=move"}, AllBut(kAArch64, kWasm, kOthers), kUsualFunctions,
                "Each address stays the same, and nothing needs a pointer to lie in its object."),
  };
}

}  // namespace

std::span<const Decision> Decisions() {
  static const auto& table = *new std::vector(Rows());  // Threads may outlive static objects.
  return table;
}

}  // namespace passgym::plan
