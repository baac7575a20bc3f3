#pragma once

#include <string>

namespace passgym::datasets {

struct DatasetSummary {
  std::string name;
  std::string description;
  std::string lack;  // Such as "not installed"; empty if it is ready.
};

}  // namespace passgym::datasets
