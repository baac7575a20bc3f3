#include <algorithm>
#include <cstdint>
#include <format>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "datasets/kernels/kernel.h"
#include "tests/datasets/kernel_harness.h"
#include "tests/support/tools.h"

namespace passgym::test {
namespace {

// Everything about a kernel, as text.
std::string Describe(const Kernel& kernel) {
  const KernelCall& call = kernel.call;
  std::string text = std::format("{}{} {}\n", kernel.source, call.entry,
                                 call.returns ? static_cast<int>(*call.returns) : -1);
  for (const Argument& argument : call.arguments) {
    text += std::format("{} {} {} {} {}\n", argument.name, static_cast<int>(argument.type),
                        argument.output, argument.low.text(), argument.high.text());
    if (argument.null) text += "null\n";
    for (const Formula& extent : argument.shape) {
      text += extent.names().empty() ? "[" + extent.text() + " ]" : "[0 " + extent.text() + "]";
    }
  }
  for (const Case& values : call.cases) {
    for (const auto& [name, value] : values) text += std::format("{}={} ", name, value);
  }
  for (const Case& values : call.check_cases) {
    for (const auto& [name, value] : values) text += std::format("check {}={} ", name, value);
  }
  return text;
}

std::string CompileAndRun(const std::string& source, const std::vector<std::string>& flags) {
  TempDir directory;
  const std::string program = directory / "harness";
  std::vector<std::string> command = {test::Tool("clang"),
                                      "-std=c11",
                                      "-Wall",
                                      "-Wextra",
                                      "-Werror",
                                      "-ffp-contract=off",
                                      directory.Write("harness.c", source),
                                      "-o",
                                      program};
  command.insert(command.end(), flags.begin(), flags.end());
  test::MustRun(command);
  return test::MustRun({program});
}

std::string RunSanitized(const std::string& source) {
  return CompileAndRun(source,
                       {"-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"});
}

// The parameter is a row of KernelFamilies().
class KernelFamilyTest : public testing::TestWithParam<size_t> {
 protected:
  const KernelFamily& family() const { return KernelFamilies()[GetParam()]; }
  Kernel Generate(uint64_t seed) const { return GenerateKernel(family(), seed); }
};

TEST_P(KernelFamilyTest, SameSeedGivesSameKernel) {
  for (const uint64_t seed : {uint64_t{0}, uint64_t{1}, uint64_t{12345}, UINT64_MAX}) {
    EXPECT_EQ(Describe(Generate(seed)), Describe(Generate(seed)));
  }
}

// Splits, recorded results and trained policies name kernels by seed. Change a checksum only to
// change what those names mean.
TEST_P(KernelFamilyTest, ChecksumIsPinned) {
  const std::map<std::string_view, uint64_t> pinned = {
      {"matmul", 0xe4b3607cba79b85b},      {"stencil", 0xcf920befe421aa44},
      {"reduction", 0x9e847f157c1e5168},   {"branchy", 0x7b9509b42a1d492f},
      {"convolution", 0x6154b2143b89ba51}, {"elementwise", 0x57f017cb34ae60e1},
      {"transpose", 0x87f3aa582d539c4b},   {"sparse", 0x6d8d19fd61c97a8b},
      {"histogram", 0x504e27ebd569cfcc},   {"sorting", 0x1ab36c88fb7deaa6},
      {"hashing", 0x838d84d47aca7522},     {"parser", 0xec215b513be0d0bd},
      {"structs", 0x63ca0daf7b091c9d},     {"exo", 0x739a3567c3d58026},
  };
  uint64_t checksum = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    for (const unsigned char byte : Describe(Generate(seed)))
      checksum = Rng(checksum ^ byte).Next();
  }
  const auto found = pinned.find(family().name);
  EXPECT_TRUE(found != pinned.end() && found->second == checksum)
      << std::format("Now {{\"{}\", {:#x}}}", family().name, checksum);
}

TEST_P(KernelFamilyTest, SeedsDifferInMoreThanTheirConstants) {
  std::set<std::string> sources;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    std::string source = Generate(seed).source;
    std::erase_if(source, [](char letter) { return letter >= '0' && letter <= '9'; });
    sources.insert(source);
  }
  EXPECT_GE(sources.size(), 195);
}

TEST_P(KernelFamilyTest, IsSelfContainedAndFullyDescribed) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const auto [source, call] = Generate(seed);
    SCOPED_TRACE(source);
    EXPECT_TRUE(source.starts_with("// "));
    std::istringstream lines(source);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("#include")) continue;
      EXPECT_TRUE(line == "#include <stddef.h>" || line == "#include <stdint.h>");
    }
    EXPECT_EQ(call.entry, "kernel");
    EXPECT_TRUE(!call.cases.empty() && call.cases.size() <= 3);
    bool has_result = call.returns.has_value();
    for (const Argument& argument : call.arguments) {
      has_result |= argument.output;
      EXPECT_LT(argument.low.Evaluate({}), argument.high.Evaluate({}));
      for (const Case& values : call.cases) {
        EXPECT_EQ(values.contains(argument.name), argument.shape.empty() && !argument.null);
        for (const Formula& extent : argument.shape) EXPECT_GE(extent.Evaluate(values), 1);
        EXPECT_EQ(call.Objection(values), "");
      }
    }
    EXPECT_TRUE(has_result);
  }
}

TEST_P(KernelFamilyTest, RunsCleanlyAndAgreesWhenOptimized) {
  std::map<std::string, Kernel> kernels;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    kernels[std::format("{}/{}", family().name, seed)] = Generate(seed);
  }
  const std::string harness = test::KernelHarness(kernels);
  const std::string sanitized = RunSanitized(harness);
  EXPECT_EQ(std::ranges::count(sanitized, '\n'), std::ssize(kernels));
  EXPECT_EQ(sanitized, CompileAndRun(harness, {"-O2"}));
}

INSTANTIATE_TEST_SUITE_P(All, KernelFamilyTest, testing::Range<size_t>(0, KernelFamilies().size()),
                         [](const auto& row) {
                           return std::string(KernelFamilies()[row.param].name);
                         });

TEST(KernelsTest, FamiliesDrawDifferentNumbersFromOneSeed) {
  std::set<std::string> draws;
  for (KernelFamily family : KernelFamilies()) {
    family.generate = [](Rng& rng) { return Kernel{std::to_string(rng.Next()), {}}; };
    for (uint64_t seed = 0; seed < 100; ++seed) draws.insert(GenerateKernel(family, seed).source);
  }
  EXPECT_EQ(draws.size(), 100 * KernelFamilies().size());
}

TEST(KernelsTest, HarnessCatchesFaultyKernels) {
  const KernelCall call = {
      .entry = "kernel",
      .arguments = {{"n", ScalarType::kI32, {}}, {"x", ScalarType::kF32, {Formula("n")}}},
      .returns = ScalarType::kF32,
      .cases = {{{"n", 8}}}};
  const std::map<std::string, std::string> faults = {
      {"return x[n - 2];", "heap-buffer-overflow"},
      {"return x[n - 1] = 5;", "an input changed"},
      {"return 1 / (x[n - 1] - 1);", "not finite"},
  };
  for (const auto& [body, message] : faults) {
    const Kernel kernel = {std::format("float kernel(int n, float *x) {{ {} }}\n", body), call};
    const std::string harness = test::KernelHarness({{"faulty", kernel}});
    EXPECT_THAT([&] { RunSanitized(harness); },
                testing::ThrowsMessage<std::exception>(testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace passgym::test
