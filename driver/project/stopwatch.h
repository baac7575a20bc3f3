// Times the user's benchmark on builds with different settings. Two builds cannot exist at once, so
// they take turns.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "driver/project/build.h"

namespace passgym::driver {

class BuildStopwatch {
 public:
  static constexpr double kMargin = 0.015;  // A smaller lead is taken for noise.

  // Times the baseline. If it `compares_output` and the benchmark prints the same each time, every
  // other build must print that too. Throws InputError.
  BuildStopwatch(Build& build, size_t members, bool compares_output);

  // The challenger's time over the holder's, or infinity if it fails. A lead of more than `margin`
  // counts only if it shows again in a second turn.
  double Compare(std::span<const Setting> challenger, std::span<const Setting> holder,
                 double margin);

  // Whether the challenger is clearly faster, or the holder fails.
  bool Beats(std::span<const Setting> challenger, std::span<const Setting> holder);

  // Against the baseline, afresh and in several turns. Empty if it fails.
  std::optional<service::Speedup> Measure(std::span<const Setting> settings);

  bool compares_output() const { return output_.has_value(); }
  // Whether a time had to stand although other programs kept taking the processor.
  bool was_disturbed() const { return was_disturbed_; }
  base::Seconds timeout() const { return timeout_; }

 private:
  // Again if it fails once, or is disturbed.
  CommandResult RunBench();

  // The fastest of a few runs, or fewer once it is clearly over `to_beat`.
  double Time(std::span<const Setting> settings, double to_beat);

  Build& build_;
  std::vector<Setting> baseline_;
  base::Seconds timeout_ = base::Seconds::max();
  std::optional<std::string> output_;  // Its digest.
  bool was_disturbed_ = false;
  std::map<std::string, double> latest_;  // By the settings' digest.
};

}  // namespace passgym::driver
