#include "service/passes/layout/block_order.h"

#include <algorithm>
#include <numeric>

#include "base/rng.h"

namespace passgym::service {
namespace {

// In a round, each block starts one move. More rounds save little more.
constexpr int kOrderingRounds = 24;
// In the first, a move that costs one byte is taken with this chance. The last take no such move.
constexpr double kFirstChanceOfLoss = 0.2;
constexpr double kWarmShare = 0.8;
// A move is priced by the branches within this many bytes of its cuts.
constexpr int kNearBytes = 160;
// In blocks. A move takes time in proportion.
constexpr int kFarthestMove = 1000;

class BlockOrder {
 public:
  explicit BlockOrder(const Layout& layout)
      : blocks_(layout.blocks),
        jump_(*layout.jump),
        count_(static_cast<int>(blocks_.size())),
        order_(count_),
        places_(count_),
        addresses_(count_ + 1),
        branch_bytes_(count_),
        neighbours_(count_) {
    std::iota(order_.begin(), order_.end(), 0);
    places_ = order_;
    for (int block = 0; block < count_; ++block) {
      std::vector<int> targets = blocks_[block].table;
      if (!targets.empty()) tables_.push_back(block);
      targets.insert(targets.end(), {blocks_[block].taken, blocks_[block].otherwise});
      for (const int target : targets) {
        if (target == kNoBlock || target == block) continue;
        neighbours_[block].push_back(target);
        neighbours_[target].push_back(block);
      }
    }
  }

  std::vector<PlacedBlock> Run() {
    int least = Relax();
    std::vector<PlacedBlock> best = Placed();
    for (int round = 0; round < kOrderingRounds; ++round) {
      const double temperature = std::max(1 - (round / (kWarmShare * kOrderingRounds)), 0.0);
      for (int block = 1; block < count_; ++block) TryMove(block, kFirstChanceOfLoss * temperature);
      const int bytes = Relax();
      if (bytes >= least) continue;
      least = bytes;
      best = Placed();
    }
    return best;
  }

 private:
  // The places from `first` to `middle` change with those from there to `end`.
  struct Swap {
    int first = 0;
    int middle = 0;
    int end = 0;
  };

  struct Branches {
    int bytes;
    bool is_reversed = false;
  };

  int AddressAfter(const Swap& swap, int block) const {
    const int place = places_[block];
    if (place < swap.first || place >= swap.end) return addresses_[place];
    return addresses_[place] - addresses_[swap.middle] +
           addresses_[place < swap.middle ? swap.end : swap.first];
  }

  int NextAfter(const Swap& swap, int place) const {
    const int next = place + 1 == swap.first    ? swap.middle
                     : place + 1 == swap.middle ? swap.end
                     : place + 1 == swap.end    ? swap.first
                                                : place + 1;
    return next < count_ ? order_[next] : kNoBlock;
  }

  Branches BranchesAfter(const Swap& swap, int place) const {
    const LayoutBlock& block = blocks_[order_[place]];
    if (block.otherwise == kNoBlock) return {0};
    const int next = NextAfter(swap, place);
    const int from = AddressAfter(swap, order_[place]) + block.bytes;
    const auto bytes_to = [&](int target, const BranchForms& forms) {
      return forms.BytesFor(AddressAfter(swap, target) - from);
    };
    const auto jump_to = [&](int target) { return target == next ? 0 : bytes_to(target, jump_); };
    if (block.taken == kNoBlock) return {jump_to(block.otherwise)};
    const int plain = bytes_to(block.taken, *block.conditional) + jump_to(block.otherwise);
    if (block.otherwise == next) return {plain};
    const int reversed = bytes_to(block.otherwise, *block.conditional) + jump_to(block.taken);
    return reversed < plain || block.taken == next ? Branches{reversed, true} : Branches{plain};
  }

  // An entry is a byte if all targets are near, and else two. One that leads back needs a jump.
  int TableBytesAfter(const Swap& swap) const {
    constexpr int kReachOfByte = 500;
    int bytes = 0;
    for (const int block : tables_) {
      const int from = AddressAfter(swap, block);
      int farthest = 0;
      for (const int target : blocks_[block].table) {
        const int distance = AddressAfter(swap, target) - from;
        farthest = std::max(farthest, distance);
        if (distance <= 0) bytes += jump_.BytesFor(distance);
      }
      if (farthest > kReachOfByte) bytes += static_cast<int>(blocks_[block].table.size());
    }
    return bytes;
  }

  // Lengthens branches until all reach, as an assembler does. Returns the function's bytes.
  int Relax() {
    std::ranges::fill(branch_bytes_, 0);
    for (bool has_grown = true; has_grown;) {
      SetAddresses(0, count_);
      has_grown = false;
      for (int place = 0; place < count_; ++place) {
        const int bytes = BranchesAfter({}, place).bytes;
        has_grown = has_grown || bytes > branch_bytes_[order_[place]];
        branch_bytes_[order_[place]] = std::max(bytes, branch_bytes_[order_[place]]);
      }
    }
    table_bytes_ = TableBytesAfter({});
    return addresses_[count_] + table_bytes_;
  }

  void SetAddresses(int first, int end) {
    for (int place = first; place < end; ++place) {
      const int block = order_[place];
      places_[block] = place;
      addresses_[place + 1] = addresses_[place] + blocks_[block].bytes + branch_bytes_[block];
    }
  }

  std::vector<PlacedBlock> Placed() const {
    std::vector<PlacedBlock> placed;
    placed.reserve(count_);
    for (int place = 0; place < count_; ++place)
      placed.push_back({order_[place], addresses_[place], BranchesAfter({}, place).is_reversed});
    return placed;
  }

  bool FallsInto(int place) const {
    const LayoutBlock& before = blocks_[order_[place - 1]];
    return before.keeps_next || before.taken == order_[place] || before.otherwise == order_[place];
  }

  // The nearest place from here, in steps of 1 or -1, that no block falls into.
  int NextGap(int place, int step) const {
    while (place > 1 && place < count_ && FallsInto(place)) place += step;
    return place;
  }

  // Takes the blocks around this one to one of its neighbours.
  Swap DrawSwap(int block) {
    int first = places_[block];
    int end = first + 1;
    if (rng_.Chance(0.6)) first = NextGap(first, -1);
    if (rng_.Chance(0.7)) end = NextGap(end, 1);
    while (end < count_ && rng_.Chance(0.2)) end = NextGap(end + 1, 1);
    int goal = std::max(places_[rng_.Pick(neighbours_[block])] + rng_.Between(0, 1), 1);
    if (rng_.Chance(0.5)) goal = NextGap(goal, rng_.Chance(0.5) ? 1 : -1);
    if ((first <= goal && goal <= end) || std::abs(goal - first) > kFarthestMove) return {};
    return goal < first ? Swap{goal, first, end} : Swap{first, end, goal};
  }

  int GainOf(const Swap& swap) const {
    int gain = 0;
    int place = 0;
    for (const int cut : {swap.first, swap.middle, swap.end}) {
      int start = cut - 1;
      while (start > place && addresses_[cut] - addresses_[start] < kNearBytes) --start;
      for (place = std::max(place, start);
           place < count_ && addresses_[place] - addresses_[cut] < kNearBytes; ++place)
        gain += BranchesAfter({}, place).bytes - BranchesAfter(swap, place).bytes;
    }
    return gain;
  }

  // Within a round, addresses keep to the branches' bytes at its start.
  void TryMove(int block, double chance_of_byte) {
    if (neighbours_[block].empty()) return;
    const Swap swap = DrawSwap(block);
    const auto is_kept = [&](int cut) { return blocks_[order_[cut - 1]].keeps_next; };
    if (swap.end == 0 || is_kept(swap.first) || is_kept(swap.middle) || is_kept(swap.end)) return;
    int gain = GainOf(swap);
    while (gain < 0 && rng_.Chance(chance_of_byte)) ++gain;
    if (gain < 0) return;
    const int table_bytes = TableBytesAfter(swap);
    if (gain < table_bytes - table_bytes_) return;
    table_bytes_ = table_bytes;
    std::rotate(order_.begin() + swap.first, order_.begin() + swap.middle,
                order_.begin() + swap.end);
    SetAddresses(swap.first, swap.end);
  }

  const std::vector<LayoutBlock>& blocks_;
  const BranchForms& jump_;
  const int count_;
  base::Rng rng_{0};
  std::vector<int> order_;         // The block at each place.
  std::vector<int> places_;        // By block.
  std::vector<int> addresses_;     // By place, and then the end.
  std::vector<int> branch_bytes_;  // By block.
  std::vector<std::vector<int>> neighbours_;
  std::vector<int> tables_;  // The blocks that have one.
  int table_bytes_ = 0;
};

}  // namespace

std::vector<PlacedBlock> OrderBlocks(const Layout& layout) { return BlockOrder(layout).Run(); }

}  // namespace passgym::service
