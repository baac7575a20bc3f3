#include "env/knobs.h"

#include <format>

#include "env/actions.h"
#include "service/api/pipeline.h"

namespace passgym {
namespace {

using Setting = Knob::Setting;

// What a loop transformation needs after it, before the vectoriser can see the new loops clearly.
constexpr std::string_view kTidy =
    "instcombine<no-verify-fixpoint>,simplifycfg,gvn,loop-mssa(licm),"
    "instcombine<no-verify-fixpoint>,dse";

Setting Own(std::string_view name, double promise) {
  return {std::string(name), std::string(name), promise};
}

Setting Option(const std::string& option, double promise) {
  return {option, OptionPass(option), promise};
}

Setting Hint(const std::string& hint, double promise) {
  return {hint, "function(passgym-loops<" + hint + ">)", promise};
}

Setting Transform(const std::string& name, std::string_view passes, double promise) {
  return {name, std::format("function({},{})", passes, kTidy), promise};
}

Setting Jam(int count, double promise) {
  const std::string hint = std::format("jam={}", count);
  return Transform(hint, "passgym-loops<" + hint + ">,loop(loop-unroll-and-jam)", promise);
}

Setting UnrollUpTo(int trips, double promise) {
  const std::string hint = std::format("unroll-up-to={}", trips);
  return Transform(hint, "passgym-loops<" + hint + ">,loop(loop-unroll-full),sroa", promise);
}

Setting InterchangeAlways(const std::string& name, std::string_view passes, double promise) {
  return {name,
          std::format("{},{}", OptionPass("-loop-interchange-profitabilities=ignore"), passes),
          promise};
}

std::vector<Knob> MakeKnobs() {
  using enum Stage;
  const Setting interchange = Transform("interchange", "loop(loop-interchange)", 2);
  return {
      {kStart, {Option("-inline-threshold=50", 1), Option("-inline-threshold=3000", 1)}},
      {kStart,
       {Option("-unroll-full-max-count=0", 5), Option("-unroll-threshold=1500", 6),
        Option("-unroll-threshold=600", 3)}},
      {kStart, {Option("-unroll-runtime=false", 5)}},
      {kStart,
       {Option("-epilogue-vectorization-minimum-VF=2", 1),
        Option("-epilogue-vectorization-force-VF=4", 2),
        Option("-enable-epilogue-vectorization=false", 2)}},
      {kStart, {Option("-vectorizer-maximize-bandwidth", 1)}},
      {kStart,
       {Option("-enable-interleaved-mem-accesses=false", 2),
        Option("-enable-masked-interleaved-mem-accesses", 1)}},
      {kStart, {Option("-enable-mem-access-versioning=false", 3)}},
      {kStart, {Option("-slp-threshold=-20", 2), Option("-slp-threshold=1000", 3)}},
      {kStart, {Option("-enable-load-pre=false", 1)}},
      {kStart,
       {Option("-two-entry-phi-node-folding-threshold=0", 0),
        Option("-two-entry-phi-node-folding-threshold=32", 1)}},
      {kStart,
       {Option("-x86-cmov-converter-force-all", 0), Option("-x86-cmov-converter=false", 2)}},
      {kStart, {Option("-min-jump-table-entries=100", 3)}},
      {kStart, {Option("-tail-dup-placement-threshold=12", 2)}},
      {kStart, {Option("-disable-lsr", 7)}},
      {kStart, {Option("-enable-misched=false", 2)}},
      {kStart,
       {Option("-x86-experimental-pref-innermost-loop-alignment=6", 5),
        Option("-align-all-functions=6", 3)}},
      {kStart, {Own(kProfileAction, 8)}},
      {kStart, {Own(kSpecializeAction, 10)}},
      {kBeforeInliner,
       {InterchangeAlways("interchange-early",
                          "cgscc(inline),function(sroa,simplifycfg,loop(loop-rotate,indvars),"
                          "simplifycfg,loop(loop-interchange))",
                          4)}},
      {kBeforeVectorizer,
       {{"tidy", std::format("function({})", kTidy), 3},
        {"simplify-again", "baseline-simplify", 3}}},
      {kBeforeVectorizer,
       {Transform("split-ranges", "irce", 1),
        Transform("version-loops", "loop(loop-versioning-licm)", 1),
        {"flatten-loops", "function(loop(loop-flatten))", 0}}},
      {kBeforeVectorizer, {{"fuse-loops", "function(loop-fusion)", 0}}},
      {kBeforeVectorizer,
       {interchange, InterchangeAlways("interchange-always", interchange.passes, 2)}},
      {kBeforeVectorizer, {UnrollUpTo(16, 5), UnrollUpTo(48, 3), UnrollUpTo(128, 3)}},
      {kBeforeVectorizer, {Jam(2, 2), Jam(4, 4), Jam(8, 3), Jam(16, 3)}},
      {kBeforeVectorizer, {Hint("bits=128", 3), Hint("bits=256", 7)}},
      {kBeforeVectorizer, {Hint("no-gather", 5)}},
      {kBeforeVectorizer,
       {Hint("width=1", 4), Hint("width=2", 1), Hint("width=4", 3), Hint("width=8", 3),
        Hint("width=16", 3), Hint("width=32", 2), Hint("width=64", 1)}},
      {kBeforeVectorizer,
       {Hint("interleave=1", 7), Hint("interleave=2", 4), Hint("interleave=4", 1),
        Hint("interleave=8", 1)}},
      {kBeforeVectorizer, {Hint("fold-tail", 4)}},
      {kBeforeVectorizer,
       {Hint("unroll=1", 7), Hint("unroll=2", 2), Hint("unroll=4", 4), Hint("unroll=8", 2)}},
      {kEnd, {{"vectorize-again", "baseline-late", 3}}},
  };
}

}  // namespace

std::span<const Knob> Knobs() {
  static const auto& knobs = *new std::vector(MakeKnobs());  // Threads may outlive static objects.
  return knobs;
}

}  // namespace passgym
