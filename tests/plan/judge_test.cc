#include "plan/judge.h"

#include <gmock/gmock.h>

#include "plan/safe_passes.h"

namespace passgym::plan {
namespace {

using TraitKind = Trait::Kind;

bool Keeps(Traits reference, Traits result) {
  for (Traits* traits : {&reference, &result}) {
    traits->insert({TraitKind::kEntry, "f"});
    traits->insert({TraitKind::kFunction, "f"});
  }
  return Breaches(reference, result).empty();
}

TEST(Judge, LetsAResultNeedLessButNotMore) {
  for (const TraitKind kind : {TraitKind::kImport, TraitKind::kSharedCopy, TraitKind::kRecursion,
                               TraitKind::kLeavesSection, TraitKind::kCallsHandler}) {
    EXPECT_TRUE(Keeps({{kind, "f", "g"}}, {}));
    EXPECT_FALSE(Keeps({}, {{kind, "f", "g"}}));
  }
}

TEST(Judge, LetsAResultKeepMoreButNotLess) {
  for (const TraitKind kind :
       {TraitKind::kMark, TraitKind::kCheck, TraitKind::kOwnAddress, TraitKind::kJump}) {
    EXPECT_FALSE(Keeps({{kind, "f", "g 1"}}, {}));
    EXPECT_TRUE(Keeps({}, {{kind, "f", "g 1"}}));
    EXPECT_TRUE(Keeps({{kind, "gone", "g 1"}}, {}));
  }
}

TEST(Judge, WantsTheSameExports) {
  EXPECT_FALSE(Keeps({{TraitKind::kExport, "g"}}, {}));
  EXPECT_FALSE(Keeps({}, {{TraitKind::kExport, "g"}}));
}

TEST(Judge, TakesACheckOfUnknownSizeForAnyOfItsName) {
  const auto check = [](const char* detail) { return Traits{{TraitKind::kCheck, "f", detail}}; };
  EXPECT_TRUE(Keeps(check("__strcpy_chk 8"), check("__strcpy_chk ?")));
  EXPECT_TRUE(Keeps(check("__strcpy_chk ?"), check("__strcpy_chk 8")));
  EXPECT_FALSE(Keeps(check("__strcpy_chk 8"), check("__strcpy_chk 16")));
  EXPECT_FALSE(Keeps(check("__strcpy_chk ?"), check("__strcat_chk 8")));
}

TEST(Judge, MindsAMissedJumpOnlyWhereTheReferenceJumps) {
  const Trait jump{TraitKind::kJump, "f", "g"};
  const Trait missed{TraitKind::kMissedJump, "f", "g"};
  EXPECT_FALSE(Keeps({jump}, {jump, missed}));
  EXPECT_TRUE(Keeps({jump, missed}, {jump, missed}));
  EXPECT_TRUE(Keeps({}, {missed}));
}

TEST(Judge, AllowsNoMoreMissesThanTheReferenceHas) {
  const Trait jump{TraitKind::kJump, "f", "g"};
  for (const TraitKind kind :
       {TraitKind::kMissedJump, TraitKind::kNearJump, TraitKind::kRecursion}) {
    const auto misses = [&](int count) { return Traits{jump, {kind, "f", "g", count}}; };
    EXPECT_TRUE(Keeps(misses(2), misses(1)));
    EXPECT_TRUE(Keeps(misses(2), misses(2)));
    EXPECT_FALSE(Keeps(misses(2), misses(3)));
  }
}

TEST(SafePasses, LeavesOutAnOptionOnlyWhereItIsOn) {
  for (const char* option : {"-disable-cgp", "--disable-cgp=1", "-disable-cgp=true"})
    EXPECT_NE(WhyOptionIsLeftOut(option), "") << option;
  for (const char* option :
       {"-disable-cgp=0", "-disable-cgp-select2branch", "-two-entry-phi-node-folding-threshold=32"})
    EXPECT_EQ(WhyOptionIsLeftOut(option), "") << option;
}

TEST(SafePasses, KeepsTheShapeOfAListAndSaysWhatGoes) {
  std::vector<std::string> notes;
  const std::string safe = SafePasses(
      "passgym-protect<O2|f>,internalize,function(passgym-only<sink>(sink,lower-atomic),gvn),"
      "passgym-option<x86-cmov-converter-force-all>,internalize",
      &notes);
  EXPECT_EQ(safe,
            "no-op-module,no-op-module,function(passgym-only<sink>(passgym-guard<sink>,"
            "no-op-function),gvn),no-op-module,no-op-module");
  EXPECT_EQ(notes.size(), 3);
  EXPECT_EQ(SafePasses(safe), safe);
}

}  // namespace
}  // namespace passgym::plan
