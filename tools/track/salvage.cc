#include "tools/track/salvage.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <iomanip>
#include <numeric>
#include <sstream>

#include "base/text.h"

namespace passgym::track {
namespace {

using Indices = std::vector<size_t>;

constexpr int kMostCompiles = 300;

class Salvager {
 public:
  Salvager(const Compiler& compiler, const service::Program& program, std::string_view text,
           const std::vector<Piece>& pieces, const service::ServiceOptions& limits)
      : compiler_(compiler), program_(program), text_(text), pieces_(pieces), limits_(limits) {
    size_t line = 1;
    size_t at = 0;
    const auto line_of = [&](size_t offset) {
      return line += std::count(&text[std::exchange(at, offset)], text.data() + offset, '\n');
    };
    for (const Piece& piece : pieces) {
      const size_t first = line_of(piece.begin);
      lines_.emplace_back(first, line_of(piece.end - 1));
    }
  }

  Salvage Run() {
    Indices kept(pieces_.size());
    std::iota(kept.begin(), kept.end(), 0);
    Compiled compiled = DropBlamed(kept);
    if (!compiled.object.empty() || compiled.is_over_limit) return {compiled, broken_};
    if (Try({}).object.empty()) return {compiled};
    Bisect(kept, compiled);
    std::erase_if(kept, [&](size_t piece) { return broken_.contains(piece); });
    return {Try(kept), broken_};
  }

 private:
  Compiled Try(const Indices& kept) {
    if (++compiles_ > kMostCompiles) {
      return {.log = std::format("{} compiles did not find all that fails, such as: {}",
                                 kMostCompiles, broken_.empty() ? "" : broken_.begin()->second),
              .is_over_limit = true};
    }
    std::ostringstream text;
    text << "#line 1 " << std::quoted(program_.name) << '\n';
    size_t at = 0;
    for (size_t i = 0; i < pieces_.size(); ++i) {
      if (std::ranges::binary_search(kept, i)) continue;
      text << text_.substr(at, pieces_[i].begin - at) << pieces_[i].stand_in
           << std::string(lines_[i].second - lines_[i].first, '\n');
      at = pieces_[i].end;
    }
    text << text_.substr(at);
    return compiler_.CompileText(text.view(), program_, limits_);
  }

  // The piece that this line of the diagnostics points into, if there is just one.
  std::optional<size_t> PieceAt(std::string_view line) const {
    const size_t at = line.find(program_.name + ":");
    if (at == line.npos || (at > 0 && line[at - 1] != ' ')) return std::nullopt;
    size_t number = 0;
    std::from_chars(line.data() + at + program_.name.size() + 1, line.data() + line.size(), number);
    const auto first = std::ranges::lower_bound(lines_, number, {}, &Lines::second);
    const auto past = std::ranges::upper_bound(lines_, number, {}, &Lines::first);
    return past - first == 1 ? std::optional(first - lines_.begin()) : std::nullopt;
  }

  // An error in a header is laid to the piece that led there. gcc names that ahead of the error,
  // and clang in a note after it.
  void Blame(const std::string& log) {
    std::string error;
    std::optional<size_t> caller;
    for (const std::string& line : base::Split(log, '\n')) {
      std::optional<size_t> piece = PieceAt(line);
      if (line.find("error: ") != std::string::npos && !line.starts_with(' ')) {
        error = line;
        if (!piece) piece = caller;
        caller.reset();
      } else if (line.find("inlined from") != line.npos ||
                 line.find("required from") != line.npos) {
        if (piece) caller = piece;
        continue;
      } else if (line.find("note: ") == std::string::npos) {
        continue;
      }
      if (piece && !error.empty()) broken_.try_emplace(*piece, std::exchange(error, ""));
    }
  }

  // Until it compiles, or no error points to a piece.
  Compiled DropBlamed(Indices& kept) {
    for (;;) {
      Compiled compiled = Try(kept);
      if (!compiled.object.empty() || compiled.is_over_limit) return compiled;
      Blame(compiled.log);
      if (std::erase_if(kept, [&](size_t piece) { return broken_.contains(piece); }) == 0)
        return compiled;
    }
  }

  void Bisect(const Indices& suspects, const Compiled& failure) {
    if (compiles_ > kMostCompiles) return;
    if (suspects.size() <= 1) {
      for (const size_t piece : suspects) broken_.try_emplace(piece, base::FirstError(failure.log));
      return;
    }
    const auto middle = suspects.begin() + std::ssize(suspects) / 2;
    for (Indices half : {Indices(suspects.begin(), middle), Indices(middle, suspects.end())}) {
      if (const Compiled compiled = DropBlamed(half); compiled.object.empty())
        Bisect(half, compiled);
    }
  }

  using Lines = std::pair<size_t, size_t>;  // The first and the last.

  const Compiler& compiler_;
  const service::Program& program_;
  std::string_view text_;
  const std::vector<Piece>& pieces_;
  const service::ServiceOptions& limits_;
  std::vector<Lines> lines_;
  std::map<size_t, std::string> broken_;
  int compiles_ = 0;
};

// The end of the comment, literal or directive that starts at `at`, or else `at`.
size_t SkipOpaque(std::string_view source, size_t at) {
  const std::string_view rest = source.substr(at);
  if (rest.starts_with("/*")) return std::min(source.find("*/", at + 2), source.size() - 2) + 2;
  const bool is_in_number = at > 0 && std::isdigit(static_cast<unsigned char>(source[at - 1])) != 0;
  const bool is_literal = rest[0] == '"' || (rest[0] == '\'' && !is_in_number);
  if (!is_literal && !rest.starts_with("//") && rest[0] != '#') return at;
  for (++at; at < source.size() && source[at] != '\n'; ++at) {
    if (is_literal && source[at] == rest[0]) return at + 1;
    if (source[at] == '\\') at += source.substr(at + 1).starts_with("\r\n") ? 2 : 1;
  }
  return std::min(at, source.size());
}

// From the text between the previous declaration and an opening brace.
bool OpensFunction(std::string_view head) {
  const size_t close = head.rfind(')');
  if (close == head.npos || head.find('=', close) != head.npos) return false;
  // Parentheses that belong to an attribute of a type do not count.
  const std::string_view start = base::Trim(head);
  const bool names_type =
      std::ranges::any_of(std::array{"struct", "class", "union", "enum", "namespace", "typedef"},
                          [&](const char* word) { return start.starts_with(word); });
  return !names_type ||
         (close + 1 == head.find_last_not_of(" \t\r\n") + 1 && head[close - 1] != ')');
}

}  // namespace

Salvage CompileWhatCompiles(const Compiler& compiler, const service::Program& program,
                            std::string_view text, const std::vector<Piece>& pieces,
                            const service::ServiceOptions& limits) {
  return Salvager(compiler, program, text, pieces, limits).Run();
}

std::vector<Piece> FunctionBodies(std::string_view source) {
  std::vector<Piece> bodies;
  std::string head;
  size_t begin = 0;
  int depth = 0;  // Within a body.
  for (size_t at = 0; at < source.size();) {
    if (const size_t past = SkipOpaque(source, at); past > at) {
      at = past;
      continue;
    }
    const char c = source[at++];
    if (depth > 0) {
      depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
      if (depth == 0) bodies.push_back({begin, at});
    } else if (c == '{' || c == '}' || c == ';') {
      if (c == '{' && OpensFunction(head)) std::tie(begin, depth) = std::pair(at - 1, 1);
      head.clear();
    } else {
      head += c;
    }
  }
  return bodies;
}

}  // namespace passgym::track
