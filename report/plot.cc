#include "report/plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>
#include <set>

#include "report/html.h"

namespace passgym::report {
namespace {

constexpr auto kColours =
    std::to_array<std::string_view>({"#2f81f7", "#e0691a", "#1f9d55", "#d6459b", "#9a6ae8",
                                     "#0f9bab", "#b08800", "#e5484d", "#7d8590", "#789a1c"});
constexpr auto kDashes = std::to_array<std::string_view>({"none", "7 4", "2 4"});
constexpr std::string_view kInk = "#747d88";

constexpr double kLeft = 56;
constexpr double kTop = 44;
constexpr double kBottom = 50;
constexpr double kAreaWidth = 600;
constexpr double kLabelGap = 22;
constexpr double kLabelHeight = 17;
constexpr double kLetterWidth = 8;  // Generous, since the font is the reader's.

std::string_view Colour(size_t style) { return kColours.at(style % kColours.size()); }

// Takes values to pixels.
struct Axis {
  Interval values{std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
  Interval pixels;
  double step = 1;  // Between ticks.

  void Include(double value) {
    values = {std::min(values.low, value), std::max(values.high, value)};
  }

  void ChooseStep() {
    if (values.low > values.high) Include(0);
    if (values.high - values.low < 1e-9 * (1 + std::abs(values.low))) values.high = values.low + 1;
    const double least = (values.high - values.low) / 6;
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * power >= least) step = factor * power;
    }
  }

  void RoundOutwards() {
    values = {step * std::floor(values.low / step + 1e-9),
              step * std::ceil(values.high / step - 1e-9)};
  }

  std::vector<double> Ticks() const {
    std::vector<double> ticks;
    const double first = std::ceil(values.low / step - 1e-9);
    for (int i = 0; first + i <= values.high / step + 1e-9; ++i) {
      ticks.push_back((first + i) * step);
    }
    return ticks;
  }

  double operator()(double value) const {
    return std::lerp(pixels.low, pixels.high, (value - values.low) / (values.high - values.low));
  }
};

std::string Text(double x, double y, std::string_view attributes, std::string_view text) {
  return std::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes,
                     EscapeHtml(text));
}

std::string Grid(const Plot& plot, const Axis& x, const Axis& y) {
  std::string labels;
  std::string rules;
  const auto number = [&](double tick) {
    return plot.is_logarithmic ? std::format("{:.4g}", std::exp2(tick))
                               : std::format("{:.7g}", tick);
  };
  for (const double tick : y.Ticks()) {
    rules += std::format("M{} {:.1f}h{}", kLeft, y(tick), kAreaWidth);
    labels += Text(kLeft - 8, y(tick) + 4, R"(text-anchor="end")", number(tick) + plot.y_suffix);
  }
  constexpr std::string_view kCentred = R"(text-anchor="middle")";
  for (const double tick : x.Ticks()) {
    rules += std::format("M{:.1f} {}v5", x(tick), y.pixels.low);
    labels +=
        Text(x(tick), y.pixels.low + 20, kCentred,
             plot.x_names.empty() ? number(tick)
                                  : std::format("{:.12}", plot.x_names.at(std::lround(tick))));
  }
  return std::format("<path d=\"{}\" stroke=\"{}\" stroke-opacity=\".3\"/>\n", rules, kInk) +
         labels + Text(kLeft + kAreaWidth / 2, y.pixels.low + 42, kCentred, plot.x_label);
}

// The heights of the labels of `lines`, which are sorted from the top: each near the end of its
// line, and none on another.
std::vector<double> LabelHeights(const std::vector<Plot::Line>& lines, const Axis& y) {
  std::vector<double> heights;
  double next = y.pixels.high;
  for (const Plot::Line& line : lines) {
    next = heights.emplace_back(std::max(y(line.points.back().y), next)) + kLabelHeight;
  }
  next = y.pixels.low;
  for (size_t i = heights.size(); i-- > 0; next = heights[i] - kLabelHeight) {
    heights[i] = std::min(heights[i], next);
  }
  return heights;
}

std::string Draw(const Plot::Line& line, const Axis& x, const Axis& y, double label_height) {
  std::string points;
  for (const Plot::Point& point : line.points) {
    points += std::format("{:.1f},{:.1f} ", x(point.x), y(point.y));
  }
  const double label_x = kLeft + kAreaWidth + kLabelGap;
  return std::format(
      R"(<g fill="none" stroke="{0}"><polyline points="{1}" stroke-width="2" )"
      R"(stroke-linejoin="round" stroke-dasharray="{2}"/>)"
      R"(<path d="M{3:.1f} {4:.1f}L{5:.1f} {6:.1f}" stroke-opacity=".6"/></g>)"
      R"(<text x="{7:.1f}" y="{8:.1f}"><tspan fill="{0}" font-weight="600">{9}</tspan> {10}</text>)"
      "\n",
      Colour(line.style), points, kDashes.at(line.style / kColours.size() % kDashes.size()),
      x(line.points.back().x) + 4, y(line.points.back().y), label_x - 4, label_height, label_x,
      label_height + 4, EscapeHtml(line.name), EscapeHtml(line.note));
}

}  // namespace

std::string Plot::ToSvg() const {
  const auto scaled = [&](Point point) {
    return is_logarithmic ? Point{std::log2(point.x), std::log2(point.y)} : point;
  };
  std::vector<Line> sorted = lines;
  for (Line& line : sorted) std::ranges::transform(line.points, line.points.begin(), scaled);
  const double full_height =
      std::max<double>(height, kTop + kBottom + kLabelHeight * static_cast<double>(lines.size()));
  Axis x{.pixels = {kLeft, kLeft + kAreaWidth}};
  Axis y{.pixels = {full_height - kBottom, kTop}};
  size_t letters = 0;
  for (const Dot& dot : dots) {
    x.Include(scaled(dot.point).x);
    y.Include(scaled(dot.point).y);
  }
  for (const Line& line : sorted) {
    letters = std::max(letters, line.name.size() + line.note.size() + 1);
    for (const Point& point : line.points) {
      x.Include(point.x);
      y.Include(point.y);
    }
  }
  x.ChooseStep();
  y.ChooseStep();
  if (is_logarithmic || !x_names.empty()) x.step = std::max(x.step, 1.0);
  if (is_logarithmic) y.step = std::max(y.step, 1.0);
  y.RoundOutwards();

  std::string svg = std::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(role="img" aria-label="{2}" font-family="system-ui, sans-serif" font-size="13" fill="{3}">)"
      "\n",
      kLeft + kAreaWidth + kLabelGap + kLetterWidth * static_cast<double>(letters), full_height,
      EscapeHtml(title), kInk);
  svg += Text(kLeft, 20, R"(font-size="14" font-weight="600")", title) + Grid(*this, x, y);
  std::set<std::string> places;  // A dot that another covers is left out.
  for (const Dot& dot : dots) {
    const std::string place =
        std::format(R"(cx="{:.0f}" cy="{:.0f}")", x(scaled(dot.point).x), y(scaled(dot.point).y));
    if (!places.insert(place).second) continue;
    svg += std::format(R"(<circle {} r="3" fill="{}" fill-opacity=".55">{}</circle>)"
                       "\n",
                       place, Colour(0), HtmlElement("title", dot.name));
  }
  std::ranges::stable_sort(sorted, {}, [](const Line& line) { return -line.points.back().y; });
  const std::vector<double> heights = LabelHeights(sorted, y);
  for (size_t i = sorted.size(); i-- > 0;) svg += Draw(sorted[i], x, y, heights[i]);
  return svg + "</svg>\n";
}

std::string IntervalSvg(double value, Interval interval, Interval scale, size_t style) {
  Axis x{.values = scale, .pixels = {6, 174}};
  x.ChooseStep();
  return std::format(
      R"(<svg width="180" height="14" viewBox="0 0 180 14" aria-hidden="true" )"
      R"(style="max-width:none"><path d="M6 0v14M6 7H174" stroke="{4}" stroke-opacity=".3"/>)"
      R"(<path d="M{0:.1f} 7H{1:.1f}" stroke="{3}" stroke-width="3" stroke-linecap="round" )"
      R"(stroke-opacity=".6"/><circle cx="{2:.1f}" cy="7" r="4.5" fill="{3}"/></svg>)",
      x(interval.low), x(interval.high), x(value), Colour(style), kInk);
}

}  // namespace passgym::report
