#include <algorithm>

#include "coordinator/export/chart.hpp"
#include "coordinator/export/colours.hpp"
#include "coordinator/export/svg_canvas.hpp"

namespace trawl {
namespace {

using Kind = Chart::Row::Kind;

constexpr double row_height = 26;
constexpr double left_margin = 60;
constexpr double top_margin = 62;

class SvgWriter : SvgCanvas {
 public:
  explicit SvgWriter(const Chart& chart) : chart_(chart) {
    for (const std::string& name : chart.lifelines) spacing_ = std::max(spacing_, text_width(name) + 36);
    for (const Chart::Row& row : chart.rows) spacing_ = std::max(spacing_, text_width(row.text) + 28);
    right_ = left_margin + spacing_ * static_cast<double>(chart.lifelines.size());
    bottom_ = y_of(chart.rows.size());
  }

  std::string write() {
    const double width = std::max(right_, text_width(chart_.caption) + 10) + 20;
    for (std::size_t i = 0; i < chart_.rows.size(); ++i) {
      if (chart_.rows[i].kind != Kind::cycle) continue;
      const double top = y_of(i) - 10;
      rectangle(left_margin - 4, top, right_ - left_margin + 8, bottom_ - top - 6, "#fff6dd", "#c99700");
    }
    for (std::size_t i = 0; i < chart_.lifelines.size(); ++i) {
      line(x_of(i), 30, x_of(i), bottom_, faint);
      box(x_of(i), 24, chart_.lifelines[i], "#e3ecf7", ink);
    }
    for (std::size_t i = 0; i < chart_.rows.size(); ++i) row(i);
    text(10, bottom_ + 24, chart_.caption, "start", ink);
    return finish(width, bottom_ + 40);
  }

 private:
  [[nodiscard]] double x_of(std::size_t lifeline) const {
    return left_margin + spacing_ * (static_cast<double>(lifeline) + 0.5);
  }
  static double y_of(std::size_t row) { return top_margin + row_height * static_cast<double>(row); }

  void row(std::size_t index) {
    const Chart::Row& row = chart_.rows[index];
    const double x = x_of(row.lifeline);
    const double y = y_of(index);
    switch (row.kind) {
      case Kind::cycle: return text(left_margin + 2, y + 4, row.text, "start", "#8a6800");
      case Kind::gap: return box((left_margin + right_) / 2, y, row.text, "white", faint);
      case Kind::note: box(x, y, row.text, "#f6f6f6", ink); break;
      case Kind::fault: box(x, y, row.text, "#fde3e3", red); break;
      case Kind::message: arrow(row, y); break;
      case Kind::send:
        dot(x, y, blue, "none");
        if (!row.received) text(x, y - 6, row.text, "middle", blue);
    }
    text(left_margin - 12, y + 4, std::to_string(row.step), "end", faint);
  }

  /// It slopes down from the row in which the message was sent.
  void arrow(const Chart::Row& row, double y) {
    const double from = x_of(row.sender);
    const double to = x_of(row.lifeline);
    const double back = from < to ? -1 : 1;
    const double start_y = y_of(row.sent) - (from == to && y_of(row.sent) == y ? 10 : 0);
    const double bend = from == to ? to + 24 : to + 14 * back;
    line(from, start_y, bend, y, blue);
    line(bend, y, to, y, blue);
    polygon({{to, y}, {to + 9 * back, y - 4}, {to + 9 * back, y + 4}}, blue, "none", false);
    if (from == to) return text(to, y - 12, row.text, "middle", blue);
    text(from - 8 * back, start_y - 5, row.text, from < to ? "start" : "end", blue);
  }

  void box(double x, double y, const std::string& label, const char* fill, const char* colour) {
    const double width = text_width(label) + 12;
    rectangle(x - width / 2, y - 10, width, 19, fill, colour == ink ? faint : colour);
    text(x, y + 4, label, "middle", colour);
  }

  const Chart& chart_;
  double spacing_ = 120;
  double right_;
  double bottom_;
};

}  // namespace

std::string chart_svg(const Chart& chart) { return SvgWriter(chart).write(); }

}  // namespace trawl
