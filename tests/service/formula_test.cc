#include "service/api/formula.h"

#include <gtest/gtest.h>

#include "service/api/kernel_call.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

double Value(const std::string& text) { return Formula(text).Evaluate({{"n", 7}, {"m_2", 3}}); }

TEST(Formula, FollowsTheRulesOfC) {
  EXPECT_EQ(Value("1 + n * m_2"), 22);
  EXPECT_EQ(Value(" ( 1+n ) *m_2 "), 24);
  EXPECT_EQ(Value("n - m_2 - 1"), 3);
  EXPECT_EQ(Value("n / 2 * 2"), 6);
  EXPECT_EQ(Value("-n / 2"), -3);
  EXPECT_EQ(Value("0.5 * n"), 3.5);
}

TEST(Formula, KeepsAConstantExactly) {
  for (const double constant : {0.0, -1.0, 0.1, 1e-300, -1e20, 0x1p53 - 1}) {
    EXPECT_EQ(Formula(constant).Evaluate({}), constant);
  }
}

TEST(Formula, ListsItsNames) {
  EXPECT_THAT(Formula("n * (m_2 + 2)").names(), ElementsAre("n", "m_2"));
  EXPECT_THAT(Formula(1e20).names(), ElementsAre());
}

TEST(Formula, RefusesOtherText) {
  for (const std::string text : {"", "n +", "(n", "n)", "n m", "2n", "n % 2", "n ** 2", "1e999"}) {
    EXPECT_THAT([&] { Value(text); }, Refuses("'" + text + "' is not a short formula"));
  }
  EXPECT_THAT([] { Value(std::string(100'000, '(')); }, Refuses("not a short formula"));
}

std::string ScalarObjection(ScalarType type, double value) {
  return KernelCall{.arguments = {{.name = "x", .type = type}}}.Objection({{"x", value}});
}

std::string BufferObjection(Argument buffer, double n) {
  buffer.name = "a";
  return KernelCall{.arguments = {{.name = "n"}, buffer}}.Objection({{"n", n}});
}

TEST(KernelCall, AScalarMustFitItsType) {
  EXPECT_EQ(ScalarObjection(ScalarType::kI8, -128), "");
  EXPECT_EQ(ScalarObjection(ScalarType::kU8, 255), "");
  EXPECT_EQ(ScalarObjection(ScalarType::kF64, 1e300), "");
  EXPECT_EQ(ScalarObjection(ScalarType::kI8, 128), "x = 128 is not a value of i8");
  EXPECT_EQ(ScalarObjection(ScalarType::kU32, -1), "x = -1 is not a value of u32");
  EXPECT_EQ(ScalarObjection(ScalarType::kI32, 1.5), "x = 1.5 is not a value of i32");
  EXPECT_EQ(ScalarObjection(ScalarType::kF32, 1e300), "x = 1e+300 is not a value of f32");
  EXPECT_THAT(ScalarObjection(ScalarType::kI64, 0x1p53), HasSubstr("2^53"));
}

TEST(KernelCall, AnExtentMustBeACount) {
  EXPECT_EQ(BufferObjection({.shape = {Formula("n - 2")}}, 2), "");
  EXPECT_EQ(BufferObjection({.shape = {Formula("n - 2")}}, 1), "the extent n - 2 of a comes to -1");
  EXPECT_EQ(BufferObjection({.shape = {Formula("8 / n")}}, 0),
            "the extent 8 / n of a comes to inf");
}

TEST(KernelCall, ARangeMustBeOneOfTheType) {
  const Argument indices{.type = ScalarType::kU8, .shape = {4}, .low = 0, .high = Formula("n - 1")};
  EXPECT_EQ(BufferObjection(indices, 256), "");
  EXPECT_THAT(BufferObjection(indices, 257), HasSubstr("[0, 256], which is not a range of u8"));
  EXPECT_THAT(BufferObjection(indices, 0), HasSubstr("[0, -1]"));
}

TEST(KernelCall, BuffersMustFitTheirFileAndTheLimit) {
  const Argument filled{.type = ScalarType::kI16, .shape = {Formula("n")}, .content = "abcde"};
  EXPECT_EQ(BufferObjection(filled, 2), "");
  EXPECT_EQ(BufferObjection(filled, 3), "a takes 6 bytes, but its file has 5");
  const Argument square{.type = ScalarType::kF32, .shape = {Formula("n"), Formula("n")}};
  EXPECT_EQ(BufferObjection(square, 8192), "");
  EXPECT_EQ(BufferObjection(square, 8193), "the buffers take 257 MiB, over the limit of 256 MiB");
}

}  // namespace
}  // namespace passgym::test
