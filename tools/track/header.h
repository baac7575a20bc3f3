// The functions that a header declares, from clang's syntax tree of it.
#pragma once

#include <string>
#include <vector>

#include "tools/track/matrix.h"

namespace passgym::track {

struct Declaration {
  struct Parameter {
    std::string name;  // Never empty.
    std::string type;  // As the header spells it.
    bool may_be_integer = false;
  };

  std::string function;  // What it is recorded as: in C++, with its scopes and parameters.
  std::string name;
  std::vector<std::string> namespaces;
  std::string
      type_scope;     // A class that its types may be members of, and that can be derived from.
  std::string owner;  // The class that it is a member of.
  std::string self;   // The type of the object that it is called on, if any.
  bool is_friend = false;
  std::string result;  // Empty if it is deduced.
  std::vector<Parameter> parameters;
  std::string obstacle;  // Why it cannot be called.
};

// The line that includes it: by its path if there is such a file, or else from the include path.
// Throws InputError.
std::string IncludeLine(const std::string& header);

// Those that match, in order. A pattern that starts with a wildcard takes only functions from the
// header's directory and below. Throws InputError with clang's error.
std::vector<Declaration> ReadHeader(const std::string& header,
                                    const std::vector<std::string>& patterns, const Compiler& clang,
                                    service::Language language,
                                    const service::ServiceOptions& limits);

}  // namespace passgym::track
