// Pass-through wrappers, which make a compiler emit a header's inline functions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/track/header.h"
#include "tools/track/salvage.h"

namespace passgym::track {

// The values that a wrapper passes in place of parameters of its own, by position.
using Constants = std::map<size_t, int64_t>;

struct Wrapper {
  const Declaration* declaration = nullptr;
  Constants constants;
  std::string missing_feature;  // That clang asked for, such as "target feature 'avx2'".

  std::string ConstantsText() const;  // Such as "imm8=1".
};

// Where wrappers are compiled.
struct WrapperBench {
  std::string header;
  service::Program program;  // For its language and flags.
  Compiler compiler;
  service::ServiceOptions limits;

  // The errors have no place in them. A strict wrapper also obeys what the declaration asks of its
  // arguments, although a macro of the same name may ask less.
  Salvage Compile(const std::vector<Wrapper>& wrappers, bool is_strict) const;
};

// Which of those that were compiled a function in the object is, if any.
std::optional<size_t> WrapperIndex(const std::string& function);

}  // namespace passgym::track
