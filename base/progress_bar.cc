#include "base/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include <indicators/progress_bar.hpp>

namespace passgym::base {

namespace option = indicators::option;

ProgressBar::ProgressBar() {
  if (isatty(STDERR_FILENO) == 0) return;
  bar_ = std::make_unique<indicators::ProgressBar>(
      option::BarWidth{12}, option::ShowPercentage{true}, option::Stream{std::cerr});
}

ProgressBar::~ProgressBar() {
  if (bar_ != nullptr) std::cerr << "\r\33[2K" << std::flush;
}

void ProgressBar::Show(double fraction_done, const std::string& status) {
  if (bar_ == nullptr || Clock::now() - last_shown_ < std::chrono::milliseconds(50)) return;
  last_shown_ = Clock::now();
  bar_->set_option(option::PostfixText{status});
  // At 100 the bar would end its line, and could no longer be wiped.
  bar_->set_progress(static_cast<size_t>(std::min(100 * fraction_done, 99.0)));
}

}  // namespace passgym::base
