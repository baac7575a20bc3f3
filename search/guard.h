// Where passes other than clang's could change a program's meaning or strip its checks, a step that
// prevents it comes first.
#pragma once

#include "env/problem.h"

namespace passgym {

class Guard {
 public:
  explicit Guard(const Problem& problem);

  Pipeline Around(Pipeline pipeline) const;

 private:
  const Unit& unit_;
  bool is_needed_ = false;
};

}  // namespace passgym
