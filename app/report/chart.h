// Charts as inline SVG. Colours and type come from the page's style sheet.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/comparison.h"

namespace teamskill {

// Safe as an element's text or inside a quoted attribute.
[[nodiscard]] std::string escape_html(std::string_view text);

struct ChartAxis {
  std::string title;
  std::function<std::string(double)> label;
};

struct ChartPoint {
  double x = 0;
  double y = 0;      // A point whose y is undefined is left out.
  std::string note;  // Shown on hovering.
};

struct ChartLine {
  std::string css_class;
  std::vector<ChartPoint> points;
};

struct LineChart {
  ChartAxis x;
  ChartAxis y;
  std::vector<ChartLine> lines{};
  std::vector<double> x_ticks{};  // Round numbers, if empty.
  bool diagonal = false;          // Draws y = x.
  double width = 480;
};

struct IntervalRow {
  std::string name;
  std::string css_class;
  Estimate estimate;
  std::string note;
};

// One row for each estimate, against a line at `reference`.
struct IntervalChart {
  ChartAxis x;
  double reference = 0;
  std::vector<IntervalRow> rows;
};

[[nodiscard]] std::string draw(const LineChart& chart);
[[nodiscard]] std::string draw(const IntervalChart& chart);

}  // namespace teamskill
