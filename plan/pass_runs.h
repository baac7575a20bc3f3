// The runs of function and loop passes inside a list of steps, which name the slots of an opening.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace passgym::plan {

struct Run {
  // The slot ahead of it.
  std::string Slot() const { return pass + "." + std::to_string(number); }

  std::string pass;  // Without parameters. A list of loop passes is a run of "loop" or "loop-mssa".
  int number = 0;    // Among the runs of that pass, from 1 for the last.
  bool is_loop_pass = false;
  bool precedes_inlining = false;  // Whether its step or a later one may inline.
};

std::vector<Run> RunsIn(std::span<const std::string> steps);

// Puts what `replace` makes of each run's text in its place. A list that is left empty goes, so a
// step may become empty.
void ReplaceRuns(std::span<std::string> steps,
                 const std::function<std::string(const Run&, std::string text)>& replace);

}  // namespace passgym::plan
