// For a build without the library that draws the bar.

#include "base/progress_bar.h"

namespace indicators {
class ProgressBar {};
}  // namespace indicators

namespace passgym::base {

ProgressBar::ProgressBar() = default;
ProgressBar::~ProgressBar() = default;
void ProgressBar::Show(double /*fraction_done*/, const std::string& /*status*/) {}

}  // namespace passgym::base
