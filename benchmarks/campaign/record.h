// What one visit did. A visit loads one program for one target, and tries many decisions on it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/campaign/group.h"
#include "benchmarks/campaign/targets.h"

namespace passgym::campaign {

struct Assignment {
  int64_t number = 0;
  std::string program;
  const Target* target = nullptr;
  std::string setting;
  plan::Goal goal = plan::Goal::kSize;
  // These two are not stored.
  const plan::Decision* aim = nullptr;  // What the program was chosen for, if anything.
  std::optional<Place> place_of_aim;    // Where that has acted in just this build.
};

// The numbers are stored.
enum class Result {
  kUnchanged,  // The object is the same without the decision.
  kRepeated,   // The object has been run before.
  kRefused,    // By the judge.
  kFailed,     // LLVM crashed, or went past a limit.
  kRight,
  kWrong,
};

// One decision, added to a group whose object is known.
struct Trial {
  const plan::Decision* decision = nullptr;  // Null for a group that others are added to.
  std::string choice;
  Place place = kAtStart;
  size_t members = 0;  // Of the group, with this one.
  Result result = Result::kUnchanged;
  int64_t object = 0;   // Of one that was run: part of a digest, which covers the program's name.
  std::string message;  // Of a refusal or failure.

  bool Counts() const { return decision != nullptr && result >= Result::kRight; }
  bool Acts() const { return Counts() || result == Result::kRepeated; }
};

// A wrong program or a crash of LLVM.
struct Finding {
  bool is_wrong = false;
  std::string cause;  // For a wrong program, no member of this group can be left out.
  std::string symptom;
  std::string replay;
};

struct Record {
  Assignment assignment;
  std::string obstacle;  // Why the program does not count on this target. Empty if it does.
  std::vector<Trial> trials;
  std::vector<Finding> findings;
};

}  // namespace passgym::campaign
