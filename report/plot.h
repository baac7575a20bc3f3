// Plots as SVG, to stand alone or inside a page. They have no background, and their colours read
// on white and on black.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace passgym::report {

struct Plot {
  struct Point {
    double x = 0;
    double y = 0;
  };

  struct Line {
    std::string name;           // Written at its right end,
    std::string note;           // before this.
    size_t style = 0;           // Picks the colour, and the dashes when colours run out.
    std::vector<Point> points;  // At least one, from left to right.
  };

  struct Dot {
    Point point;
    std::string name;  // Shown under the pointer.
  };

  std::string title;
  std::string x_label;
  std::string y_suffix;  // Such as "%".
  std::vector<Line> lines;
  int height = 400;
  std::vector<Dot> dots;
  std::vector<std::string> x_names;  // For 0, 1, 2 and so on, in place of the numbers.
  bool is_logarithmic = false;       // On both axes. All values must then be positive.

  std::string ToSvg() const;
};

struct Interval {
  double low = 0;
  double high = 0;
};

// A dot on a bar, as high as a line of text. `scale` is what the full width stands for.
std::string IntervalSvg(double value, Interval interval, Interval scale, size_t style);

}  // namespace passgym::report
