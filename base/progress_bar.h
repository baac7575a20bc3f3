// A bar on standard error, if that is a terminal.
#pragma once

#include <memory>
#include <string>

#include "base/process.h"

namespace indicators {
class ProgressBar;
}  // namespace indicators

namespace passgym::base {

class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();  // Wipes the bar.

  void Show(double fraction_done, const std::string& status = "");

 private:
  std::unique_ptr<indicators::ProgressBar> bar_;
  Clock::time_point last_shown_;
};

}  // namespace passgym::base
