// Checks an installation by using each part of it.
#pragma once

#include <string>
#include <vector>

namespace passgym::driver {

struct Finding {
  std::string subject;
  bool ok = false;
  std::string detail;  // What was found, or what is wrong and what to do.
};

std::vector<Finding> Diagnose();

}  // namespace passgym::driver
