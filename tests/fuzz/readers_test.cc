// A small seeded dose of what passgym-fuzz does.

#include "tests/fuzz/readers.h"

#include <gtest/gtest.h>

#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

constexpr int kMutantsPerRound = 150;

std::string Mutant(std::string bytes, Rng& rng) {
  const size_t at = rng.Below(bytes.size());
  if (rng.Chance(0.6)) {
    bytes[at] = static_cast<char>(rng.Chance(0.5) ? rng.Next() : rng.Pick(bytes));
    return bytes;
  }
  return bytes.replace(at, rng.Below(8), bytes.substr(rng.Below(bytes.size()), rng.Below(16)));
}

TEST(Readers, TakeTheirSeedsAndTakeOrRefuseWhatIsMadeOfThem) {
  for (const FuzzedReader& reader : FuzzedReaders()) {
    SCOPED_TRACE(reader.name);
    const std::vector<std::string> seeds = reader.seeds();
    for (const std::string& seed : seeds) reader.read(seed);
    Rng rng(0);
    int refused = 0;
    for (int i = 0; i < kMutantsPerRound * Rounds(); ++i) {
      const std::string bytes = Mutant(rng.Pick(seeds), rng);
      try {
        reader.read(bytes);
      } catch (const InputError&) {
        ++refused;
      } catch (const std::exception& error) {
        FAIL() << error.what() << " on " << testing::PrintToString(bytes);
      }
    }
    EXPECT_THAT(refused, testing::AllOf(testing::Gt(0), testing::Lt(kMutantsPerRound * Rounds())));
  }
}

}  // namespace
}  // namespace passgym::test
