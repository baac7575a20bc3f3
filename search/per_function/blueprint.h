// A pipeline taken apart down to its single passes, so that any of them can be left out and others
// put between them, for all functions or for some.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "service/api/pipeline.h"

namespace passgym {

using Functions = std::set<std::string>;

inline bool Overlap(const Functions& few, const Functions& many) {
  return std::ranges::any_of(few,
                             [&](const std::string& function) { return many.contains(function); });
}

// Pieces are named by ids, so an edit that was made for one blueprint also fits its descendants.
struct Edit {
  enum class Kind { kInsertBefore, kOmit, kRestore };

  Kind kind;
  int piece;
  Functions functions;  // Empty for all.
  std::string passes;   // To insert: function passes, or a whole step at the top level.
};

enum class Inlining { kAlways, kNever };

struct Change {
  std::vector<Edit> edits;
  std::map<std::string, Inlining> inlining;            // By callee.
  std::map<size_t, std::vector<std::string>> options;  // By group, each replacing what was there.
};

class Blueprint {
 public:
  enum class Level { kTop, kBetween, kFunction, kLoop };

  struct Piece {
    enum class Kind { kPass, kOpen, kClose, kEndOfStep };

    int id;
    Kind kind;
    Level level;  // Of the list that the place before it is in.
    std::string text;
    bool is_exclusive = false;  // Whether it runs on `functions` alone, or on all others.
    Functions functions;

    std::string_view Name() const { return std::string_view(text).substr(0, text.find('<')); }
    bool RunsOn(const std::string& function) const {
      return functions.contains(function) == is_exclusive;
    }
  };

  // Reads what Spell writes, and adds an empty list of function passes at the end.
  explicit Blueprint(const Pipeline& pipeline);

  void Apply(const Change& change);
  Pipeline Spell() const;

  // Less the options that make one function's code depend on another's.
  Blueprint WithFunctionsApart() const;

  const std::vector<Piece>& pieces() const { return pieces_; }
  size_t EndOfInlining() const;    // The first piece after all that inline.
  size_t StartOfLastList() const;  // The first piece inside it.
  const Piece& EndOfLastList() const { return pieces_[pieces_.size() - 2]; }

  std::vector<std::string> OptionsOf(size_t group) const;

 private:
  void Parse(const std::string& passes, Level level, std::vector<Piece>& pieces);
  void Apply(const Edit& edit);
  void Insert(std::vector<Piece>::iterator place, const Edit& edit);

  std::vector<Piece> pieces_;
  int next_id_ = 0;
  int last_list_ = 0;
  std::map<std::string, Inlining> inlining_;
  std::map<size_t, std::vector<std::string>> options_;
};

}  // namespace passgym
