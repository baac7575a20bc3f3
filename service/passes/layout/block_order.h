// Orders a function's blocks so that its branches take the fewest bytes, by simulated annealing. A
// move swaps two adjacent runs of blocks, to bring the ends of an edge together.
#pragma once

#include <array>
#include <vector>

namespace passgym::service {

// The encodings of one kind of branch. A distance counts from the end of the block's other code.
struct BranchForms {
  struct Form {
    int least;
    int most;
    int bytes;
  };

  int BytesFor(int distance) const {
    for (const Form& form : shorter) {
      if (form.least <= distance && distance <= form.most) return form.bytes;
    }
    return longest;
  }

  std::array<Form, 2> shorter;  // The shortest is first.
  int longest;
};

inline constexpr int kNoBlock = -1;

struct LayoutBlock {
  int bytes = 0;  // Without the branches to these two.
  int taken = kNoBlock;
  int otherwise = kNoBlock;
  const BranchForms* conditional = nullptr;  // If there is a `taken`. It can be reversed.
  std::vector<int> table;   // The targets of a Thumb table branch, one for each entry.
  bool keeps_next = false;  // It has to stay right ahead of the next block.
};

struct Layout {
  std::vector<LayoutBlock> blocks;  // The entry is first, and stays so.
  const BranchForms* jump;
};

struct PlacedBlock {
  int block;
  int address;
  bool is_reversed;  // Its conditional branch should go to `otherwise`.
};

// It is never longer than the blocks' present order.
std::vector<PlacedBlock> OrderBlocks(const Layout& layout);

}  // namespace passgym::service
