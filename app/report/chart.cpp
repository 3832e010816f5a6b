#include "app/report/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace teamskill {
namespace {

constexpr double margin_top = 12;
constexpr double margin_right = 36;
constexpr double margin_bottom = 46;

// Maps the values it has been shown onto a stretch of pixels.
class Scale {
 public:
  Scale(double first_pixel, double last_pixel) : first_(first_pixel), last_(last_pixel) {}

  void include(double value) {
    if (std::isnan(value)) return;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }

  // Widens the range to round numbers, and returns those within it.
  std::vector<double> round_out() {
    if (low_ > high_) include(0);
    const double rough = std::max((high_ - low_) / 6, 1e-3);
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    double step = 10 * decade;
    for (const double multiple : {5.0, 2.0, 1.0}) {
      if (multiple * decade >= rough) step = multiple * decade;
    }
    std::vector<double> ticks;
    const long first = std::lround(std::floor(low_ / step));
    const long last = std::max(first + 1, std::lround(std::ceil(high_ / step)));
    for (long tick = first; tick <= last; ++tick) ticks.push_back(static_cast<double>(tick) * step);
    low_ = ticks.front();
    high_ = ticks.back();
    return ticks;
  }

  double operator()(double value) const {
    return first_ + (high_ > low_ ? (value - low_) / (high_ - low_) : 0.5) * (last_ - first_);
  }
  double low() const { return low_; }
  double high() const { return high_; }

 private:
  double first_;
  double last_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

class Canvas {
 public:
  Canvas(double width, double height, std::string_view description)
      : svg_(fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">)", width, height,
                         escape_html(description))) {}

  void add(std::string_view markup) { svg_ += markup; }
  void open_group(std::string_view css_class) { add(fmt::format(R"(<g class="{}">)", css_class)); }
  void line(std::string_view css_class, double x1, double y1, double x2, double y2) {
    add(fmt::format(R"(<line class="{}" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)",
                    css_class, x1, y1, x2, y2));
  }
  void text(std::string_view anchor, double x, double y, std::string_view words, int turn = 0) {
    add(fmt::format(
        R"svg(<text text-anchor="{}" transform="translate({:.1f} {:.1f}) rotate({})">{}</text>)svg",
        anchor, x, y, turn, escape_html(words)));
  }
  void dot(double x, double y, double radius, std::string_view note) {
    add(fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)", x, y,
                    radius, escape_html(note)));
  }
  void x_axis(const ChartAxis& axis, const Scale& x, const std::vector<double>& ticks,
              double bottom) {
    for (const double tick : ticks) {
      line("grid", x(tick), margin_top, x(tick), bottom);
      text("middle", x(tick), bottom + 18, axis.label(tick));
    }
    text("middle", (x(x.low()) + x(x.high())) / 2, bottom + 40, axis.title);
  }

  std::string finish() const { return svg_ + "</svg>\n"; }

 private:
  std::string svg_;
};

void draw_line(Canvas& canvas, const ChartLine& line, const Scale& x, const Scale& y) {
  canvas.open_group(line.css_class);
  std::string corners;
  for (const ChartPoint& point : line.points) {
    if (!std::isnan(point.y)) corners += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.y));
  }
  canvas.add(fmt::format(R"(<polyline points="{}"/>)", corners));
  for (const ChartPoint& point : line.points) {
    if (!std::isnan(point.y)) canvas.dot(x(point.x), y(point.y), 2.5, point.note);
  }
  canvas.add("</g>\n");
}

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (!std::string_view("&<>\"'").contains(byte)) {
      escaped += byte;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(byte));
    }
  }
  return escaped;
}

std::string draw(const LineChart& chart) {
  constexpr double height = 340;
  constexpr double left = 66;
  constexpr double bottom = height - margin_bottom;
  const double right = chart.width - margin_right;
  Scale x(left, right);
  Scale y(bottom, margin_top);
  for (const ChartLine& line : chart.lines) {
    for (const ChartPoint& point : line.points) {
      x.include(point.x);
      y.include(point.y);
    }
  }
  const std::vector<double> x_ticks = chart.x_ticks.empty() ? x.round_out() : chart.x_ticks;
  if (chart.diagonal) {
    y.include(x.low());
    y.include(x.high());
  }

  Canvas canvas(chart.width, height, fmt::format("{} by {}", chart.y.title, chart.x.title));
  canvas.x_axis(chart.x, x, x_ticks, bottom);
  for (const double tick : y.round_out()) {
    canvas.line("grid", left, y(tick), right, y(tick));
    canvas.text("end", left - 8, y(tick) + 4, chart.y.label(tick));
  }
  canvas.text("middle", 12, (margin_top + bottom) / 2, chart.y.title, -90);
  if (chart.diagonal) canvas.line("reference", left, y(x.low()), right, y(x.high()));
  for (const ChartLine& line : chart.lines) draw_line(canvas, line, x, y);
  return canvas.finish();
}

std::string draw(const IntervalChart& chart) {
  constexpr double width = 480;
  constexpr double left = 124;
  constexpr double row_height = 22;
  const double bottom = margin_top + row_height * static_cast<double>(chart.rows.size());
  Scale x(left, width - margin_right);
  x.include(chart.reference);
  for (const IntervalRow& row : chart.rows) {
    for (const double value : {row.estimate.low, row.estimate.value, row.estimate.high}) {
      x.include(value);
    }
  }

  Canvas canvas(width, bottom + margin_bottom, chart.x.title);
  const std::vector<double> ticks = x.round_out();
  canvas.x_axis(chart.x, x, ticks, bottom);
  canvas.line("reference", x(chart.reference), margin_top, x(chart.reference), bottom);
  double y = margin_top + row_height / 2;
  for (const auto& [name, css_class, estimate, note] : chart.rows) {
    canvas.text("end", left - 10, y + 4, name);
    canvas.open_group(css_class);
    if (!std::isnan(estimate.low)) canvas.line("interval", x(estimate.low), y, x(estimate.high), y);
    if (!std::isnan(estimate.value)) canvas.dot(x(estimate.value), y, 4, note);
    canvas.add("</g>\n");
    y += row_height;
  }
  return canvas.finish();
}

}  // namespace teamskill
