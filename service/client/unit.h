// A program ready for sessions: its unoptimised bitcode, and what clang would do with it next.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "service/api/program.h"
#include "service/api/state.h"

namespace passgym {

struct Unit {
  Program program;
  std::string bitcode;
  State start;
  std::string baseline;                  // The passes of `clang -Oz` with these flags, as one step.
  std::vector<std::string> clang_flags;  // The user's, with what we add: target, headers, -Oz.
  std::vector<std::string> cc1_args;     // What clang's driver makes of them.
  std::vector<std::string> opt_args;     // Make `opt` set itself up as the service does.
  std::vector<std::string> externals;    // Sorted. See Measurement::imports.
  std::vector<std::string> notes;        // For the user: what was assumed or changed.
  bool has_byte_order_mark = false;

  size_t HeapBytes() const;

  // Self-contained: the program's files need not exist where it is read. `start` and `externals`
  // are left out, for Loader::Restore to work out again. Parse throws InputError.
  std::string Serialize() const;
  static Unit Parse(std::string_view bytes);
};

}  // namespace passgym
