#include "service/passes/registers/colouring.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/rng.h"

namespace passgym::service {
namespace {

// In a round, each value starts one move. More rounds save little more.
constexpr int kRounds = 48;
// In the first, a move that costs one byte is taken with this chance. The last take no such move.
constexpr double kFirstChanceOfByte = 0.12;
constexpr int kWarmRounds = 32;
// A long chain swaps two registers in much of a function. It can pay much, and is slow to price.
constexpr size_t kShortChain = 16;
constexpr size_t kLongChain = 512;
constexpr double kChanceOfLongChain = 0.1;
constexpr double kChanceOfPartnersColour = 0.4;

bool Has(Colours colours, int colour) { return (colours >> colour & 1) != 0; }

class Annealer {
 public:
  explicit Annealer(const Colouring& problem)
      : problem_(problem),
        users_(problem.values.size()),
        partners_(problem.values.size()),
        in_chain_(problem.values.size()),
        savings_(problem.instructions.size()),
        is_priced_(problem.instructions.size()) {
    for (const ColouredValue& value : problem.values) {
      if (!std::has_single_bit(value.allowed))
        movable_.push_back(static_cast<int>(colours_.size()));
      colours_.push_back(value.colour);
      ++counts_[value.colour];
    }
    for (int i = 0; i < std::ssize(savings_); ++i) Index(i);
  }

  std::vector<int> Run() {
    std::vector<int> best = colours_;
    int gain = 0;
    int best_gain = 0;
    for (int round = 0; round < kRounds; ++round) {
      const double temperature = std::max(1 - (static_cast<double>(round) / kWarmRounds), 0.0);
      for (const int value : movable_) gain += TryMove(value, kFirstChanceOfByte * temperature);
      if (gain < best_gain) continue;
      best_gain = gain;
      best = colours_;
    }
    return best;
  }

 private:
  void Index(int instruction) {
    savings_[instruction] = SavingOf(instruction);
    for (const ShortForm& form : problem_.instructions[instruction]) {
      for (const auto& [value, colours] : form.operands) {
        if (users_[value].empty() || users_[value].back() != instruction)
          users_[value].push_back(instruction);
      }
      if (!form.is_tied || form.operands[0].value == form.operands[1].value) continue;
      partners_[form.operands[0].value].push_back(form.operands[1].value);
      partners_[form.operands[1].value].push_back(form.operands[0].value);
    }
  }

  int SavingOf(int instruction) const {
    int saving = 0;
    for (const ShortForm& form : problem_.instructions[instruction]) {
      const auto fits = [&](const auto& each) { return Has(each.colours, colours_[each.value]); };
      if (form.saving > saving && std::ranges::all_of(form.operands, fits) &&
          (!form.is_tied || colours_[form.operands[0].value] == colours_[form.operands[1].value]))
        saving = form.saving;
    }
    return saving;
  }

  int CalleeSavedBytes() const {
    int bytes = 0;
    for (const CalleeSavedCost& cost : problem_.callee_saved_costs) {
      for (Colours left = cost.colours; left != 0; left &= left - 1) {
        if (counts_[std::countr_zero(left)] == 0) continue;
        bytes += cost.bytes;
        break;
      }
    }
    return bytes;
  }

  int DrawColour(int value) {
    if (!partners_[value].empty() && rng_.Chance(kChanceOfPartnersColour))
      return colours_[rng_.Pick(partners_[value])];
    Colours left = problem_.values[value].allowed & ~(1U << colours_[value]);
    for (uint64_t skip = rng_.Below(std::popcount(left)); skip > 0; --skip) left &= left - 1;
    return std::countr_zero(left);
  }

  // Gathers the values that have to swap these colours with the first. False if they cannot.
  bool FindChain(int first, int one, int other, bool keeps_ties) {
    const size_t longest = rng_.Chance(kChanceOfLongChain) ? kLongChain : kShortChain;
    chain_.clear();
    const auto add = [&](int value) {
      if (std::exchange(in_chain_[value], move_) == move_) return true;
      chain_.push_back(value);
      return chain_.size() <= longest &&
             Has(problem_.values[value].allowed, one + other - colours_[value]);
    };
    if (!add(first)) return false;
    for (size_t i = 0; i < chain_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      const int value = chain_[i];
      const int wanted = one + other - colours_[value];
      for (const int neighbour : problem_.values[value].neighbours) {
        if (colours_[neighbour] == wanted && !add(neighbour)) return false;
      }
      for (const int partner : partners_[value]) {
        if (keeps_ties && colours_[partner] == colours_[value] &&
            Has(problem_.values[partner].allowed, wanted) && !add(partner))
          return false;
      }
    }
    return true;
  }

  void SwapChain(int one, int other) {
    for (const int value : chain_) {
      --counts_[colours_[value]];
      colours_[value] = one + other - colours_[value];
      ++counts_[colours_[value]];
    }
  }

  // By the swap that has just been made.
  int64_t ChangeOfRanks(int one, int other) const {
    int64_t change = 0;
    for (const int value : chain_) {
      change += (problem_.ranks[colours_[value]] - problem_.ranks[one + other - colours_[value]]) *
                (std::ssize(users_[value]) + 1);
    }
    return change;
  }

  // Returns the bytes that it has gained.
  int TryMove(int value, double chance_of_byte) {
    ++move_;
    const int one = colours_[value];
    const int other = DrawColour(value);
    if (other == one || !FindChain(value, one, other, rng_.Chance(0.5))) return 0;
    int gain = CalleeSavedBytes();
    SwapChain(one, other);
    gain -= CalleeSavedBytes();
    priced_.clear();
    for (const int member : chain_) {
      for (const int instruction : users_[member]) {
        if (std::exchange(is_priced_[instruction], move_) == move_) continue;
        priced_.emplace_back(instruction, SavingOf(instruction));
        gain += priced_.back().second - savings_[instruction];
      }
    }
    bool is_taken = gain != 0 || chance_of_byte > 0 || ChangeOfRanks(one, other) <= 0;
    for (int lost = gain; lost < 0 && is_taken; ++lost) is_taken = rng_.Chance(chance_of_byte);
    if (!is_taken) {
      SwapChain(one, other);
      return 0;
    }
    for (const auto& [instruction, saving] : priced_) savings_[instruction] = saving;
    return gain;
  }

  const Colouring& problem_;
  base::Rng rng_{0};
  std::vector<int> colours_;
  std::array<int, kColours> counts_{};  // Of the values that have each colour.
  std::vector<int> movable_;
  std::vector<std::vector<int>> users_;     // For each value, the instructions with a form for it.
  std::vector<std::vector<int>> partners_;  // For each value, those that a form ties it to.
  std::vector<int> chain_;
  int64_t move_ = 0;
  std::vector<int64_t> in_chain_;   // For each value, the last move that took it.
  std::vector<int> savings_;        // For each instruction.
  std::vector<int64_t> is_priced_;  // For each instruction, the last move that priced it.
  std::vector<std::pair<int, int>> priced_;
};

}  // namespace

std::vector<int> ImproveColouring(const Colouring& colouring) { return Annealer(colouring).Run(); }

}  // namespace passgym::service
