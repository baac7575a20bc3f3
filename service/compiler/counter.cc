#include "service/compiler/counter.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

#include "service/compiler/words.h"

namespace passgym::service {
namespace {

using Function = Fingerprint::Function;

// Gives `add` the counts of each function that has a body.
template <typename Known, typename Key, typename Count, typename Add>
void Recount(const Fingerprint& print, Known& known, Key key, Count count, Add add) {
  Known kept(known.size());
  for (const Function& function : print.functions) {
    if (function.function->isDeclaration()) continue;
    const base::Digest digest = key(function);
    auto entry = known.extract(digest);
    add(*function.function, (entry ? kept.insert(std::move(entry)).position
                                   : kept.emplace(digest, count(*function.function)).first)
                                ->second);
  }
  known = std::move(kept);
}

// For counts that depend on nothing but each body.
template <typename Known, typename Vector>
Vector Sum(const Fingerprint& print, Known& known, Vector (*count)(const llvm::Function&)) {
  Vector total;
  Recount(
      print, known, [](const Function& function) { return function.body; }, count,
      [&](const llvm::Function&, const Vector& counts) { total.Add(counts); });
  total["TotalFuncs"] = std::ssize(print.functions);
  return total;
}

}  // namespace

models::InstCounts Counter::Instructions(const Fingerprint& print) {
  return Sum(print, instructions_, CountInstructions);
}

models::AutophaseCounts Counter::Autophase(const Fingerprint& print) {
  return Sum(print, autophase_, CountAutophase);
}

models::FeatureCounts Counter::Features(const Fingerprint& print, const llvm::Module& module) {
  const llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
  Words words;
  // Scalar evolution also reads attributes, constant globals and the order of uses.
  const auto key = [&](const Function& function) {
    for (const base::Digest& part : {function.body, function.hidden, print.globals})
      words.Add(part);
    return words.Finish();
  };
  models::FeatureCounts total;
  Recount(
      print, features_, key,
      [&](llvm::Function& function) { return CountFeatures(function, library); },
      [&](const llvm::Function& function, const models::FeatureCounts& counts) {
        AddFeatures(function, counts, total);
      });
  return total;
}

}  // namespace passgym::service
