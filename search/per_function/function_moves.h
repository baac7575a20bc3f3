// Draws a move for every function at once. Nine in ten single ideas change nothing, so a move joins
// several: more for a function that has not been responding, and fewer for one that has been
// losing.
#pragma once

#include <array>
#include <map>
#include <set>
#include <vector>

#include "search/per_function/call_graph.h"
#include "search/per_function/ideas.h"
#include "search/per_function/move.h"

namespace passgym {

class FunctionMoves {
 public:
  FunctionMoves(const Evaluator& evaluator, const CallGraph& graph, Rng& rng);

  // What the next moves are for, and the functions that it leaves in the module.
  void SetBase(const Blueprint& base, const FunctionCosts& left);

  // Adds moves for functions that none of `moves` reaches, up to `room` bytes of text. Those that
  // touch only the last list of passes are much quicker to compile.
  void Fill(std::vector<Move>& moves, bool only_last_list, size_t room);

  // For each function, the move that runs these last.
  std::vector<Move> Appending(const std::string& passes) const;

  void Learn(const Move& move, double gain);

  // Most of a winning move's edits are idle, so some of the next moves try to take them back.
  void NoteAdopted(const Move& move);

 private:
  struct Climber {
    std::vector<double> appeal;        // Of each idea: less once it has been tried.
    std::array<double, 2> boldness{};  // The most ideas in a move: on the last list, and on any.
    int failures = 0;                  // Since its last gain.
    int tidying_tries = 0;
    std::set<int> vetted;  // Pieces whose edits are not to be taken back.
  };

  Climber& ClimberOf(const std::string& function);
  double HopeFor(const std::string& function);
  void DrawPasses(bool only_last_list, Move& move);
  void AddEdits(const Idea& idea, Move& move);
  void DrawInlining(const Functions& taken, Move& move);
  void DrawTidying(bool only_last_list, Move& move);

  // The places of the base's pieces that meet the condition.
  template <typename Condition>
  std::vector<size_t> Places(const Condition& condition) const;
  Edit EditAt(size_t place, Edit::Kind kind, const std::string& function,
              const std::string& passes = "") const;

  const CallGraph& graph_;
  Rng& rng_;
  std::vector<Idea> ideas_;
  bool may_steer_inlining_;
  bool may_keep_frame_pointer_;
  double unit_;  // The cost of an instruction.
  std::map<std::string, Climber> climbers_;
  Functions inlining_tried_;

  const Blueprint* base_ = nullptr;
  size_t end_of_inlining_ = 0;
  FunctionCosts left_;
  std::map<std::string, Functions> families_;
};

}  // namespace passgym
