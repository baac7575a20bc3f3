#include "search/per_function/blueprint.h"

#include <algorithm>
#include <format>
#include <optional>
#include <span>

#include "base/text.h"
#include "search/per_function/size_options.h"

namespace passgym {
namespace {

using Level = Blueprint::Level;
using Piece = Blueprint::Piece;
using enum Piece::Kind;

// Nothing for a pass whose inner list is not to be edited.
std::optional<Level> LevelInside(std::string_view head) {
  const std::string_view name = head.substr(0, head.find('<'));
  if (name == "function") return Level::kFunction;
  if (name == "loop" || name == "loop-mssa") return Level::kLoop;
  if (name == "cgscc" || name == "devirt") return Level::kBetween;
  return std::nullopt;
}

std::string Naming(std::string_view pass, const Functions& functions) {
  return std::format("passgym-{}<{}>", pass, Join({functions.begin(), functions.end()}, ";"));
}

// Nothing if the step does anything but ask for them.
std::vector<std::string> SizeOptionsAlone(const std::string& step) {
  const std::vector<std::string> passes = SplitPasses(step);
  std::vector<std::string> options = Pipeline{{step}}.Options();
  // Those that guards add come back by themselves.
  std::erase_if(options, [&](const std::string& option) {
    return std::ranges::count(passes, OptionPass(option)) == 0;
  });
  const bool is_all = options.size() == passes.size() &&
                      std::ranges::all_of(options, [&](const std::string& option) {
                        return SizeOptionGroupOf(option) < SizeOptions().size();
                      });
  return is_all ? options : std::vector<std::string>();
}

// Reads up to the end of a list or a step. Lists with nothing in them are left out.
std::string SpellList(std::span<const Piece>& rest) {
  const auto take = [&]() -> const Piece& {
    const Piece& piece = rest.front();
    rest = rest.subspan(1);
    return piece;
  };
  std::vector<std::string> elements;
  for (const Piece* piece = &take(); piece->kind == kPass || piece->kind == kOpen;
       piece = &take()) {
    if (piece->kind == kOpen) {
      const std::string inner = SpellList(rest);
      if (!inner.empty()) elements.push_back(std::format("{}({})", piece->text, inner));
    } else if (piece->functions.empty()) {
      elements.push_back(piece->text);
    } else {
      std::string passes = piece->text;
      while (rest.front().functions == piece->functions &&
             rest.front().is_exclusive == piece->is_exclusive) {
        passes += "," + take().text;
      }
      elements.push_back(std::format(
          "{}({})", Naming(piece->is_exclusive ? "only" : "except", piece->functions), passes));
    }
  }
  return Join(elements, ",");
}

}  // namespace

Blueprint::Blueprint(const Pipeline& pipeline) {
  for (const std::string& step : pipeline.steps) {
    if (const std::vector<std::string> options = SizeOptionsAlone(step); !options.empty()) {
      for (const std::string& option : options)
        options_[SizeOptionGroupOf(option)].push_back(option);
      continue;
    }
    Parse(step, Level::kTop, pieces_);
    pieces_.push_back({next_id_++, kEndOfStep, Level::kTop});
  }
  last_list_ = next_id_;
  pieces_.push_back({next_id_++, kOpen, Level::kTop, "function"});
  pieces_.push_back({next_id_++, kClose, Level::kFunction});
  pieces_.push_back({next_id_++, kEndOfStep, Level::kTop});
}

void Blueprint::Parse(const std::string& passes, Level level, std::vector<Piece>& pieces) {
  for (const std::string& element : SplitPasses(passes)) {
    const size_t open = element.find('(');
    const std::string head = element.substr(0, open);
    if (const auto inside = open == std::string::npos ? std::nullopt : LevelInside(head)) {
      pieces.push_back({next_id_++, kOpen, level, head});
      Parse(element.substr(open + 1, element.size() - open - 2), *inside, pieces);
      pieces.push_back({next_id_++, kClose, *inside});
    } else if (const bool only = head.starts_with("passgym-only<");
               level >= Level::kFunction && (only || head.starts_with("passgym-except<"))) {
      const size_t start = head.find('<') + 1;
      const std::vector<std::string> names =
          Split(head.substr(start, head.size() - start - 1), ';');
      for (const std::string& pass :
           SplitPasses(element.substr(open + 1, element.size() - open - 2)))
        pieces.push_back({next_id_++, kPass, level, pass, only, {names.begin(), names.end()}});
    } else {
      pieces.push_back({next_id_++, kPass, level, element});
    }
  }
}

void Blueprint::Apply(const Change& change) {
  for (const Edit& edit : change.edits) Apply(edit);
  for (const auto& [callee, inlining] : change.inlining) inlining_[callee] = inlining;
  for (const auto& [group, options] : change.options) options_[group] = options;
}

void Blueprint::Apply(const Edit& edit) {
  const auto piece = std::ranges::find(pieces_, edit.piece, &Piece::id);
  if (piece == pieces_.end()) return;
  if (edit.kind == Edit::Kind::kInsertBefore) return Insert(piece, edit);
  for (const std::string& function : edit.functions) {
    if (piece->is_exclusive == (edit.kind == Edit::Kind::kRestore)) {
      piece->functions.insert(function);
    } else {
      piece->functions.erase(function);
    }
  }
  if (edit.functions.empty() || (piece->is_exclusive && piece->functions.empty()))
    pieces_.erase(piece);
}

void Blueprint::Insert(std::vector<Piece>::iterator place, const Edit& edit) {
  if (place->level != Level::kTop) {
    // The same pass for many functions is spelled once.
    Piece& before = *std::prev(place);
    if (before.is_exclusive && before.text == edit.passes && !edit.functions.empty() &&
        !Overlap(edit.functions, before.functions)) {
      return before.functions.insert(edit.functions.begin(), edit.functions.end());
    }
  }
  std::vector<Piece> added;
  if (place->level == Level::kTop) {
    added.push_back({next_id_++, kEndOfStep, Level::kTop});
    Parse(edit.passes, Level::kTop, added);
    added.push_back({next_id_++, kEndOfStep, Level::kTop});
  } else {
    for (const std::string& pass : SplitPasses(edit.passes)) {
      added.push_back(
          {next_id_++, kPass, place->level, pass, !edit.functions.empty(), edit.functions});
    }
  }
  pieces_.insert(place, added.begin(), added.end());
}

Pipeline Blueprint::Spell() const {
  Pipeline pipeline;
  const auto add_step = [&](const std::string& step) {
    if (!step.empty()) pipeline.steps.push_back(step);
  };
  std::map<Inlining, Functions> callees;
  for (const auto& [callee, inlining] : inlining_) callees[inlining].insert(callee);
  for (const auto& [inlining, names] : callees) {
    add_step(Naming(inlining == Inlining::kAlways ? "always-inline" : "never-inline", names));
  }
  for (std::span<const Piece> rest = pieces_; !rest.empty();) add_step(SpellList(rest));
  std::vector<std::string> option_passes;
  for (const auto& [group, options] : options_) {
    for (const std::string& option : options) option_passes.push_back(OptionPass(option));
  }
  add_step(Join(option_passes, ","));
  return pipeline;
}

Blueprint Blueprint::WithFunctionsApart() const {
  Blueprint apart = *this;
  std::erase_if(apart.options_,
                [](const auto& entry) { return std::ranges::any_of(entry.second, TiesFunctions); });
  return apart;
}

size_t Blueprint::EndOfInlining() const {
  size_t end = 0;
  for (size_t i = 0; i < pieces_.size(); ++i) {
    const bool goes_on = i > 0 && end == i && pieces_[i].level != Level::kTop;
    if (goes_on || pieces_[i].text.find("inline") != std::string::npos) end = i + 1;
  }
  return end;
}

size_t Blueprint::StartOfLastList() const {
  return std::ranges::find(pieces_, last_list_, &Piece::id) - pieces_.begin() + 1;
}

std::vector<std::string> Blueprint::OptionsOf(size_t group) const {
  const auto found = options_.find(group);
  return found != options_.end() ? found->second : std::vector<std::string>();
}

}  // namespace passgym
