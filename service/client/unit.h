// A program ready for sessions: its unoptimised bitcode, and what clang would do with it next.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/goal.h"
#include "service/api/program.h"
#include "service/api/state.h"

namespace passgym::service {

// Regular expressions for the names of passes. An empty one selects none.
struct RemarkPatterns {
  std::string passed;
  std::string missed;
  std::string analysis;
};

// What a program with -flto needs to be linked again. Its other inputs are read from their files.
struct Link {
  std::vector<std::string> objects;  // Of its sources.
  std::string directory;             // That its flags' paths start from.
  std::string stock;                 // The file that the user's own command gives at -Oz.
  base::Digest key;                  // Differs if the same module could give another file.
};

struct Unit {
  Program program;
  plan::Goal goal = plan::Goal::kSize;
  std::string bitcode;
  State start;
  std::string baseline;         // The passes of plain clang with these flags, as one step.
  std::string baseline_passes;  // The same spelled out, which at -O3 loses the inliner's threshold.
  std::vector<std::string> clang_flags;  // The user's, with what we add: target, headers, level.
  std::vector<std::string> cc1_args;     // What clang's driver makes of them.
  std::vector<std::string> opt_args;     // Make `opt` set itself up as the service does.
  std::vector<std::string> externals;    // Sorted: what it needs besides the C library.
  std::vector<std::string> files;        // That were read for it, headers and scripts too.
  std::vector<std::string> notes;        // For the user: what was assumed or changed.
  bool has_byte_order_mark = false;
  std::string obstacle;  // Why it cannot be run here, as far as that shows without a try.
  bool has_restrict = false;
  bool has_inline_functions = false;
  bool is_merged = false;  // By a linker. So is a slice of such a module.
  // If the program is linked. The bitcode is then the merged module.
  std::shared_ptr<const Link> link;

  size_t HeapBytes() const;

  std::vector<std::string> LlvmOptions() const;   // Those among the flags.
  std::optional<RemarkPatterns> Remarks() const;  // If -Rpass or one of its kin is among them.
  std::string_view ReferenceLevel() const;
  bool HasOtherLevel() const { return ReferenceLevel() != plan::BaselineLevel(goal); }
  bool IsPositionIndependent() const;
  bool IsFromRustc() const;
  bool IsWasm() const { return cc1_args.at(1).starts_with("wasm"); }

  // Whether it compiles and runs alike, although it may have been loaded again.
  bool IsSameAs(const Unit& other) const;

  // Changes with the compiled source, headers included, and with the way it is run.
  std::string SourceDigest() const;

  // Self-contained: the program's files need not exist where it is read. What the service found
  // out is left out, for Loader::Restore to ask again. Parse throws InputError.
  std::string Serialize() const;
  static Unit Parse(std::string_view bytes);
};

}  // namespace passgym::service
