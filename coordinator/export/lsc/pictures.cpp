#include "coordinator/export/lsc/pictures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/export/colours.hpp"
#include "coordinator/export/svg_canvas.hpp"
#include "coordinator/export/words.hpp"

namespace trawl::lsc {
namespace {

using Kind = Element::Kind;

constexpr double row_height = 34;
constexpr double margin = 20;
constexpr double head_height = 76;
constexpr const char* purple = "#8a2be2";

const char* colour_of(bool hot) { return hot ? red : blue; }

std::string shown(const std::string& text) { return one_line(text, 60); }

/// Hot is solid and red, and cold is dashed and blue.
class ChartPainter {
 public:
  ChartPainter(const Charts& charts, const Chart& chart, SvgCanvas& canvas, double top)
      : charts_(charts), chart_(chart), canvas_(canvas), top_(top), rows_(chart.elements.size()) {
    for (const Lifeline& line : chart.lifelines) widen(line.name);
    for (const Arrow* arrow : chart.arrows()) widen(arrow->label);
    for (const Element& element : chart.elements) {
      if (element.kind != Kind::message) widen(element.text);
    }
    lay_out();
  }

  [[nodiscard]] double right() const { return x_of(chart_.lifelines.size()) - spacing_ / 2 + margin; }
  [[nodiscard]] double bottom() const { return y_of(rows_.back()) + margin; }

  void paint(const Cut* cut) {
    canvas_.text(margin, top_ + 20, (chart_.universal ? "universal " : "existential ") + shown(chart_.name),
                 "start", ink);
    for (const Block& block : chart_.blocks) frame(block);
    for (std::size_t line = 0; line < chart_.lifelines.size(); ++line) lifeline(line);
    for (std::size_t id = 0; id < chart_.elements.size(); ++id) element(id);
    for (std::size_t id = 0; id < chart_.prohibitions.size(); ++id) prohibition(id);
    if (cut != nullptr) paint_cut(*cut);
  }

 private:
  void widen(const std::string& text) {
    spacing_ = std::max(spacing_, SvgCanvas::text_width(shown(text)) + 56);
  }
  [[nodiscard]] double x_of(std::size_t line) const {
    return margin + spacing_ * (static_cast<double>(line) + 0.5);
  }
  [[nodiscard]] double y_of(double row) const { return top_ + head_height + row_height * row; }

  /// A row for each element, but a receive that comes right after its send shares its row.
  void lay_out() {
    double row = 0;
    std::size_t previous = absent;
    forbidden_rows_.resize(chart_.prohibitions.size());
    for (const std::size_t id : chart_.order) {
      const Element& element = chart_.elements[id];
      for (std::size_t rule = 0; rule < chart_.prohibitions.size() && element.kind == Kind::join; ++rule) {
        if (chart_.prohibitions[rule].block == element.block) forbidden_rows_[rule] = ++row;
      }
      const bool level = element.phase == Phase::receive && element.partner == previous;
      row += level ? (element.arrow.from == element.arrow.to ? 0.5 : 0) : element.text.empty() ? 0.6 : 1;
      rows_[id] = row;
      previous = id;
    }
  }

  /// The left and right of a shape on these lifelines.
  [[nodiscard]] std::pair<double, double> span(const std::vector<std::size_t>& lifelines,
                                               double reach) const {
    const auto [first, last] = std::ranges::minmax(lifelines);
    return {x_of(first) - reach, x_of(last) + reach};
  }

  void hexagon(std::pair<double, double> span, double top, double bottom, const char* fill, bool hot) {
    const auto [left, right] = span;
    const double middle = (top + bottom) / 2;
    canvas_.polygon({{left, middle},
                     {left + 10, top},
                     {right - 10, top},
                     {right, middle},
                     {right - 10, bottom},
                     {left + 10, bottom}},
                    fill, colour_of(hot), !hot);
  }

  void frame(const Block& block) {
    double inset = 0;
    for (std::size_t outer = block.parent; outer != absent; outer = chart_.blocks[outer].parent) inset += 5;
    const auto [left, right] = span(block.lifelines, std::max(spacing_ / 2 - inset, 8.0));
    const bool opens_with_test = block.kind == Block::Kind::then || block.kind == Block::Kind::loop;
    const double top = y_of(block.first == 0 ? 0 : rows_[block.first - 1]) - (opens_with_test ? 18 : 0);
    const double bottom = y_of(rows_[block.last]);
    if (block.kind == Block::Kind::prechart)
      return hexagon({left - 10, right + 10}, top, bottom, "none", false);
    const bool must = block.kind == Block::Kind::main && chart_.universal;
    canvas_.polygon({{left, top}, {right, top}, {right, bottom}, {left, bottom}}, "none",
                    block.test == absent ? ink : faint, block.test == absent && !must);
    if (block.kind == Block::Kind::otherwise) canvas_.text(left + 4, top + 13, "else", "start", ink);
  }

  void lifeline(std::size_t line) {
    const double x = x_of(line);
    const std::string name = shown(chart_.lifelines[line].name);
    const double width = SvgCanvas::text_width(name) + 16;
    const bool external = charts_.parties[chart_.lifelines[line].party].external;
    canvas_.line(x, top_ + 56, x, y_of(rows_.back()) + 8, faint);
    canvas_.rectangle(x - width / 2, top_ + 34, width, 22, external ? "#eeeeee" : "#e3ecf7", faint);
    canvas_.text(x, top_ + 49, name, "middle", ink);
  }

  void arrow(const Arrow& drawn, double from_y, double to_y, const std::string& label, bool hot) {
    const char* colour = colour_of(hot);
    const double from = x_of(drawn.from);
    const double to = x_of(drawn.to);
    const double back = from < to ? -1 : 1;
    if (from == to) {
      to_y = std::max(to_y, from_y + 10);
      canvas_.path({{from, from_y}, {from + 24, from_y}, {from + 24, to_y}, {to, to_y}}, colour, !hot);
    } else {
      canvas_.path({{from, from_y}, {to + 14 * back, to_y}, {to, to_y}}, colour, !hot);
    }
    const SvgCanvas::Points head{{to + 10 * back, to_y - 4}, {to, to_y}, {to + 10 * back, to_y + 4}};
    if (charts_.messages[drawn.message].synchronous) {
      canvas_.polygon(head, colour, colour, false);
    } else {
      canvas_.path(head, colour, false);
    }
    if (from == to) return canvas_.text(from, from_y - 7, label, "middle", colour);
    canvas_.text(from - 10 * back, from_y - 6, label, from < to ? "start" : "end", colour);
  }

  void element(std::size_t id) {
    const Element& element = chart_.elements[id];
    if (element.text.empty()) return;
    const double y = y_of(rows_[id]);
    const std::string text = shown(element.text);
    if (element.kind == Kind::message) {
      const double arrival = element.phase == Phase::send ? y_of(rows_[element.partner]) : y;
      const bool hot = element.phase == Phase::send ? chart_.elements[element.partner].hot : element.hot;
      if (element.phase != Phase::receive) arrow(element.arrow, y, arrival, shown(element.arrow.label), hot);
      for (const std::size_t line : element.lifelines)
        canvas_.dot(x_of(line), y, element.hot ? red : "white", colour_of(element.hot));
      return;
    }
    const auto [left, right] = span(element.lifelines, SvgCanvas::text_width(text) / 2 + 14);
    if (element.kind == Kind::assignment) {
      canvas_.rectangle(left, y - 10, right - left, 20, "#f6f6f6", faint);
    } else {
      hexagon({left, right}, y - 10, y + 10, "white", element.hot);
    }
    canvas_.text((left + right) / 2, y + 4, text, "middle",
                 element.kind == Kind::assignment ? ink : colour_of(element.hot));
  }

  void prohibition(std::size_t id) {
    const Prohibition& rule = chart_.prohibitions[id];
    const double y = y_of(forbidden_rows_[id]);
    const double x = (x_of(rule.arrow.from) + x_of(rule.arrow.to)) / 2;
    arrow(rule.arrow, y, y, "no " + shown(rule.arrow.label), rule.hot);
    for (const double slope : {-5.0, 5.0})
      canvas_.line(x - 5, y - slope, x + 5, y + slope, colour_of(rule.hot));
  }

  /// The line passes just above the first element of each lifeline that is still to come.
  void paint_cut(const Cut& cut) {
    std::vector<bool> pending(chart_.elements.size());
    std::vector<double> heights(chart_.lifelines.size(), y_of(rows_.back()));
    for (const std::size_t id : chart_.order) {
      const Element& element = chart_.elements[id];
      pending[id] =
          cut.enabled.contains(id) ||
          std::ranges::any_of(element.predecessors, [&](std::size_t before) { return pending[before]; });
      for (const std::size_t line : element.lifelines) {
        if (pending[id]) heights[line] = std::min(heights[line], y_of(rows_[id]) - 20);
      }
    }
    SvgCanvas::Points points;
    for (std::size_t line = 0; line < heights.size(); ++line)
      points.insert(points.end(),
                    {{x_of(line) - spacing_ / 2, heights[line]}, {x_of(line) + spacing_ / 2, heights[line]}});
    canvas_.path(points, purple, false, 3);
    canvas_.text(points[0].first + 4, points[0].second + 14, "cut", "start", purple);

    const bool forbidden = cut.culprit >= chart_.elements.size();
    const std::size_t rule = cut.culprit - chart_.elements.size();
    const std::size_t line =
        forbidden ? chart_.prohibitions[rule].arrow.from : chart_.elements[cut.culprit].lifelines[0];
    canvas_.dot(x_of(line), y_of(forbidden ? forbidden_rows_[rule] : rows_[cut.culprit]), "none", purple, 12);
  }

  const Charts& charts_;
  const Chart& chart_;
  SvgCanvas& canvas_;
  double top_;
  double spacing_ = 130;
  std::vector<double> rows_;
  std::vector<double> forbidden_rows_;
};

}  // namespace

std::string charts_svg(const Charts& charts, const std::optional<Cut>& cut) {
  SvgCanvas canvas;
  const std::string caption = cut ? one_line(cut->message) : "hot: solid red; cold: dashed blue";
  double width = SvgCanvas::text_width(caption) + 2 * margin;
  double height = 0;
  for (std::size_t id = 0; id < charts.charts.size(); ++id) {
    if (cut && cut->chart != id) continue;
    ChartPainter painter(charts, charts.charts[id], canvas, height);
    painter.paint(cut ? &*cut : nullptr);
    width = std::max(width, painter.right());
    height = painter.bottom();
  }
  canvas.text(margin, height + 12, caption, "start", cut ? purple : faint);
  return canvas.finish(width, height + 28);
}

}  // namespace trawl::lsc
