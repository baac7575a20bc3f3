// The fingerprint against LLVM's own printer, in process, where no cache can come between them.

#include "service/compiler/fingerprint.h"

#include <map>

#include <gtest/gtest.h>
#include <llvm/IR/Instructions.h>

#include "service/compiler/snapshot.h"
#include "tests/support/in_process.h"

namespace passgym::test {
namespace {

class FingerprintTest : public testing::TestWithParam<Sample> {};

TEST_P(FingerprintTest, ChangesWhenThePrintedIrDoesAndSurvivesASnapshot) {
  const Session start = Open(GetParam().name, GetParam().flags);
  std::map<std::string, std::string> text_by_content;
  for (int round = 0; round < Rounds(); ++round) {
    Rng rng(round);
    auto [module, runner] = InProcess(start);
    Fingerprinter fingerprinter(*module);
    std::string text = module.Text();
    Digest content = fingerprinter.Take().content;
    for (const std::string& step : RandomSteps(start, rng, 90)) {
      runner.Run(step, *module);
      const std::string old_text = std::exchange(text, module.Text());
      const Digest old_content = std::exchange(content, fingerprinter.Take().content);
      ASSERT_EQ(content != old_content, text != old_text) << step;
      ASSERT_EQ(text_by_content.emplace(content.Hex(), text).first->second, text) << step;
    }
    const Snapshot snapshot = Snapshot::Of(*module, module.Bitcode());
    const OwnedModule copy(snapshot.bitcode, "module");
    snapshot.Complete(*copy);
    const Fingerprint restored = Fingerprinter(*copy).Take();
    EXPECT_EQ(restored.content, content);
    EXPECT_EQ(restored.hidden, fingerprinter.Take().hidden);
  }
}

// Also shows that leaving out functions by their preconditions changes nothing.
TEST_P(FingerprintTest, IsTheSameStepByStepAsFromScratch) {
  const Session start = Open(GetParam().name, GetParam().flags);
  for (int round = 0; round < Rounds(); ++round) {
    Rng rng(1000 + round);
    InProcess sparing(start);
    InProcess plain(start);
    Fingerprinter fingerprinter(*sparing.module);
    for (const std::string& step : RandomSteps(start, rng, 60)) {
      sparing.runner.RunWhereNeeded(step, *sparing.module, false);
      plain.runner.Run(step, *plain.module);
      const Fingerprint actual = fingerprinter.Take();
      const Fingerprint expected = Fingerprinter(*plain.module).Take();
      ASSERT_EQ(actual.content, expected.content) << step;
      ASSERT_EQ(actual.hidden, expected.hidden) << step;
      ASSERT_EQ(actual.instructions, plain.module->getInstructionCount()) << step;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, FingerprintTest, testing::ValuesIn(Samples()),
                         testing::PrintToStringParamName());

constexpr std::string_view kModule = R"(
$group = comdat any
@table = internal constant [2 x i32] [i32 1, i32 2], section "one", align 4
@inner = global ptr getelementptr inbounds (i8, ptr @table, i64 4), comdat($group)
declare i32 @callee(i32)
define i32 @f(ptr %p, i32 %a, <2 x float> %v, {i32, i32} %pair) nounwind {
entry:
  %slot = alloca i32, align 4
  %sum = add nsw i32 %a, 7
  %less = icmp slt i32 %sum, %a
  %at = getelementptr inbounds i32, ptr %p, i64 3
  %x = load atomic i32, ptr %at acquire, align 8, !range !0
  store volatile i32 %x, ptr %slot
  %old = atomicrmw add ptr %p, i32 1 monotonic
  %swapped = cmpxchg weak ptr %p, i32 1, i32 2 seq_cst monotonic
  fence release
  %mixed = shufflevector <2 x float> %v, <2 x float> %v, <2 x i32> <i32 0, i32 3>
  %scaled = fmul nnan <2 x float> %mixed, <float 1.5, float 2.0>
  %first = extractvalue {i32, i32} %pair, 0
  %r = tail call fastcc i32 @callee(i32 noundef %first) ["tag"(i32 5)]
  call void asm sideeffect "nop", ""()
  switch i32 %r, label %done [ i32 11, label %other ]
other:
  br label %done
done:
  %result = phi i32 [ %r, %entry ], [ %x, %other ]
  ret i32 %result
}
!0 = !{i32 0, i32 99}
)";

Fingerprint FingerprintOf(const std::string& text) {
  const OwnedModule module(text, "module");
  return Fingerprinter(*module).Take();
}

TEST(Fingerprint, SeesEveryField) {
  const Digest original = FingerprintOf(std::string(kModule)).content;
  const std::vector<std::pair<std::string, std::string>> edits = {
      {"comdat any", "comdat largest"},
      {"internal constant", "private constant"},
      {"internal constant", "internal global"},
      {"internal constant", "internal unnamed_addr constant"},
      {"i32 1, i32 2]", "i32 1, i32 3]"},
      {"\"one\"", "\"two\""},
      {"\", align 4", "\", align 16"},
      {"inbounds (i8", "(i8"},
      {"i64 4)", "i64 5)"},
      {"nounwind", "nofree"},
      {"alloca i32", "alloca i64"},
      {"add nsw", "add nuw"},
      {"%a, 7", "7, %a"},
      {"slt", "ult"},
      {"inbounds i32", "inbounds i16"},
      {"acquire", "seq_cst"},
      {"align 8", "align 4"},
      {"volatile ", ""},
      {"atomicrmw add", "atomicrmw sub"},
      {"weak ", ""},
      {"fence release", "fence syncscope(\"singlethread\") release"},
      {"i32 0, i32 3>", "i32 0, i32 2>"},
      {"nnan", "ninf"},
      {"1.5", "2.5"},
      {"%pair, 0", "%pair, 1"},
      {"tail ", ""},
      {"fastcc", "coldcc"},
      {"noundef ", ""},
      {"\"tag\"", "\"gat\""},
      {"\"nop\"", "\"pause\""},
      {"i32 11", "i32 12"},
      {"%entry ], [ %x, %other", "%other ], [ %x, %entry"},
      {"i32 99", "i32 98"},
  };
  for (const auto& [from, to] : edits) {
    std::string edited(kModule);
    edited.replace(edited.find(from), from.size(), to);
    EXPECT_NE(FingerprintOf(edited).content, original) << from << " -> " << to;
  }
}

TEST(Fingerprint, SeesWhatChangesUnderABodyThatWasNotTouched) {
  std::string text(kModule);
  text.replace(text.find("!0 = "), 5, "!0 = distinct ");
  const OwnedModule module(text, "module");
  llvm::Function& function = *module->getFunction("f");
  const auto load = llvm::find_if(function.front(), llvm::IsaPred<llvm::LoadInst>);
  llvm::MDNode* range = load->getMetadata(llvm::LLVMContext::MD_range);
  const std::vector<std::function<void()>> edits = {
      [&] { module->getFunction("callee")->setName("renamed"); },
      [&] { range->replaceOperandWith(1, range->getOperand(0)); },
      [&] { function.getArg(1)->reverseUseList(); },
      [&] { load->setMetadata(llvm::LLVMContext::MD_range, nullptr); },
  };
  Fingerprinter fingerprinter(*module);
  for (const auto& edit : edits) {
    const Fingerprint::Function before = fingerprinter.Take().functions.back();
    edit();
    const Fingerprint::Function after = fingerprinter.Take().functions.back();
    EXPECT_TRUE(after.body != before.body || after.hidden != before.hidden);
    const Fingerprint::Function fresh = Fingerprinter(*module).Take().functions.back();
    EXPECT_EQ(after.body, fresh.body);
    EXPECT_EQ(after.hidden, fresh.hidden);
  }
}

TEST(Fingerprint, KeepsUseListOrderApartFromContent) {
  std::string reordered(kModule);
  reordered.insert(reordered.find("}\n!0"), "uselistorder i32 %a, {1, 0}\n");
  const Fingerprint a = FingerprintOf(std::string(kModule));
  const Fingerprint b = FingerprintOf(reordered);
  EXPECT_EQ(a.content, b.content);
  EXPECT_NE(a.hidden, b.hidden);
}

}  // namespace
}  // namespace passgym::test
