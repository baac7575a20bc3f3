#pragma once

#include <string>

namespace passgym {

struct DatasetSummary {
  std::string name;
  std::string description;
  std::string lack;  // Such as "not installed"; empty if it is ready.
};

}  // namespace passgym
