#include "datasets/corpus/settings.h"

#include <array>

#include "base/digest.h"
#include "base/rng.h"
#include "base/text.h"

namespace passgym::datasets {
namespace {

struct SettingWord {
  std::string_view name;
  std::string_view flags;
  bool is_bare_metal = false;
};

// A link has no main and no C library. It keeps what about a third of the names reach.
constexpr auto kSettingWords = std::to_array<SettingWord>(
    {{"aarch64", "--target=aarch64-linux-gnu"},
     {"cortex-m4",
      "--target=arm-none-eabi -mcpu=cortex-m4 -isystem /usr/lib/picolibc/arm-none-eabi/include",
      true},
     {"rv32",
      "--target=riscv32-unknown-elf -march=rv32imac -isystem "
      "/usr/lib/picolibc/riscv64-unknown-elf/include",
      true},
     {"no-unwind", "-fno-asynchronous-unwind-tables"},
     {"link",
      "-flto -ffunction-sections -fdata-sections -nostdlib -Wl,--icf=all,-e,0 "
      "-Wl,--unresolved-symbols=ignore-all,--allow-multiple-definition "
      "-Wl,--undefined-glob=*[a-eiE]"}});

struct SettingShare {
  const char* setting;
  double of_portable;  // Files that need no operating system.
  double of_hosted;
};

// A link has several files, and so more of the code than its share says.
constexpr auto kSettingShares = std::to_array<SettingShare>({{"", 34, 60},
                                                             {"no-unwind", 9, 14},
                                                             {"aarch64", 5, 10},
                                                             {"aarch64+no-unwind", 5, 8},
                                                             {"cortex-m4", 19, 0},
                                                             {"rv32", 19, 0},
                                                             {"link", 1.5, 3},
                                                             {"no-unwind+link", 2.5, 3},
                                                             {"aarch64+link", 1, 2},
                                                             {"cortex-m4+link", 2.5, 0},
                                                             {"rv32+link", 2.5, 0}});

}  // namespace

bool CorpusSetting::IsName(const std::string& text) {
  const auto is_word = [](const std::string& word) {
    return std::ranges::count(kSettingWords, word, &SettingWord::name) > 0;
  };
  return text == kMixedSettings ||
         (!text.empty() && std::ranges::all_of(base::Split(text, '+'), is_word));
}

CorpusSetting CorpusSetting::Parse(const std::string& text) {
  CorpusSetting setting{.name = base::Lowercase(text)};
  if (text.empty()) return setting;
  for (const std::string& name : base::Split(text, '+')) {
    const SettingWord& word = base::FindByName(kSettingWords, name, "setting");
    base::Append(setting.flags, base::Split(word.flags, ' '));
    setting.is_bare_metal |= word.is_bare_metal;
    setting.is_link |= word.name == "link";
  }
  return setting;
}

CorpusSetting CorpusSetting::Drawn(const std::string& program, bool is_hosted) {
  std::array<double, kSettingShares.size()> shares{};
  std::ranges::transform(kSettingShares, shares.begin(),
                         is_hosted ? &SettingShare::of_hosted : &SettingShare::of_portable);
  return Parse(
      kSettingShares.at(base::Rng(base::Digest::Of(program).low).Weighted(shares)).setting);
}

}  // namespace passgym::datasets
