// The arguments of one trial in memory. Each buffer is 64-byte aligned and has pages of its own,
// with marked margins and then pages that fault on both sides.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/rng.h"
#include "service/runner/mapping.h"
#include "service/runner/trials.h"

namespace passgym::service {

class CallData {
 public:
  // A buffer or the return value, as it is now.
  struct Result {
    std::string_view name;  // Empty for the return value.
    ScalarType type;
    std::string_view bytes;
  };

  // Call Reset or Move before anything else.
  CallData(const KernelCall& call, const KernelTrial& trial);

  uint64_t* slots() { return slots_.data(); }  // For a Caller.
  std::vector<Result> View() const;

  // Puts back the starting content and the margins.
  void Reset();

  // Resets, with each buffer at a new offset in its page.
  void Move(base::Rng& rng);

  // Puts each buffer right against the pages that fault, before or after it, whatever that does to
  // its alignment.
  void MoveToEdge(bool is_end);

  // The name of the buffer that has the address in its pages, or nothing.
  std::string_view BufferNear(const void* address) const;

  // Makes Restore put back the bytes that differ from the starting content now.
  void NoteChanges();
  void Restore();

  // Gives their buffers other legal content. Returns false if there is none to give.
  bool Scramble();

  // Throws CompilerFailure if a margin was written.
  void CheckMargins() const;

 private:
  struct Buffer {
    size_t position;
    std::string start;  // Its content before a call.
    Mapping mapping;
    size_t room;               // Between the pages that fault.
    size_t offset;             // In the room.
    std::string_view written;  // The part of `start` that a call changes.

    char Margin() const;
    char* Room() const;
    char* Data() const { return Room() + offset; }
  };

  const KernelCall& call_;
  KernelTrial trial_;
  std::vector<Buffer> buffers_;
  std::vector<uint64_t> slots_;
};

}  // namespace passgym::service
