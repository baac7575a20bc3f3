// Compiles as much of a text as will compile, by leaving out the pieces that break it.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tools/track/matrix.h"

namespace passgym::track {

struct Piece {
  size_t begin = 0;
  size_t end = 0;
  std::string stand_in;  // On one line.
};

struct Salvage {
  Compiled compiled;                     // With no object if the fault is not in the pieces.
  std::map<size_t, std::string> broken;  // The compiler's error, by the index of the piece.
};

// The text is `program`'s, and errors call it by that name. The pieces are in order, and apart.
Salvage CompileWhatCompiles(const Compiler& compiler, const service::Program& program,
                            std::string_view text, const std::vector<Piece>& pieces,
                            const service::ServiceOptions& limits);

// The outermost braces of the functions in C or C++ source, as far as that shows without
// preprocessing. They have no stand-ins yet.
std::vector<Piece> FunctionBodies(std::string_view source);

}  // namespace passgym::track
