#include "coordinator/export/svg_canvas.hpp"

#include <fmt/core.h>

#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

constexpr double character_width = 7.3;

std::string xml_text(const std::string& text) {
  std::string escaped;
  for (const char character : text) {
    const bool markup = character == '<' || character == '>' || character == '&';
    escaped += markup ? fmt::format("&#{};", static_cast<int>(character)) : std::string(1, character);
  }
  return escaped;
}

std::string outline(const SvgCanvas::Points& points, const char* fill, const char* stroke, bool dashed) {
  std::string list;
  for (const auto& [x, y] : points) list += fmt::format("{}{:.0f},{:.0f}", list.empty() ? "" : " ", x, y);
  return fmt::format(R"(points="{}" fill="{}" stroke="{}"{})", list, fill, stroke,
                     dashed ? R"( stroke-dasharray="6 4")" : "");
}

}  // namespace

double SvgCanvas::text_width(const std::string& text) {
  return character_width * static_cast<double>(width_of(text));
}

void SvgCanvas::rectangle(double x, double y, double width, double height, const char* fill,
                          const char* stroke) {
  shapes_ += fmt::format(
      "<rect x=\"{:.0f}\" y=\"{:.0f}\" width=\"{:.0f}\" height=\"{:.0f}\" fill=\"{}\" stroke=\"{}\"/>\n", x,
      y, width, height, fill, stroke);
}

void SvgCanvas::line(double x1, double y1, double x2, double y2, const char* colour) {
  shapes_ += fmt::format("<line x1=\"{:.0f}\" y1=\"{:.0f}\" x2=\"{:.0f}\" y2=\"{:.0f}\" stroke=\"{}\"/>\n",
                         x1, y1, x2, y2, colour);
}

void SvgCanvas::path(const Points& points, const char* colour, bool dashed, int thickness) {
  shapes_ +=
      fmt::format("<polyline {} stroke-width=\"{}\"/>\n", outline(points, "none", colour, dashed), thickness);
}

void SvgCanvas::polygon(const Points& points, const char* fill, const char* stroke, bool dashed) {
  shapes_ += fmt::format("<polygon {}/>\n", outline(points, fill, stroke, dashed));
}

void SvgCanvas::dot(double x, double y, const char* fill, const char* stroke, int radius) {
  shapes_ += fmt::format("<circle cx=\"{:.0f}\" cy=\"{:.0f}\" r=\"{}\" fill=\"{}\" stroke=\"{}\"/>\n", x, y,
                         radius, fill, stroke);
}

void SvgCanvas::text(double x, double y, const std::string& label, const char* anchor, const char* colour) {
  shapes_ += fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\" text-anchor=\"{}\" fill=\"{}\">{}</text>\n", x, y,
                         anchor, colour, xml_text(label));
}

std::string SvgCanvas::finish(double width, double height) const {
  SvgCanvas ground;
  ground.rectangle(0, 0, width, height, "white", "none");
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:.0f}\" height=\"{1:.0f}\" "
      "viewBox=\"0 0 {0:.0f} {1:.0f}\" font-family=\"DejaVu Sans Mono, monospace\" "
      "font-size=\"12\">\n{2}{3}</svg>\n",
      width, height, ground.shapes_, shapes_);
}

}  // namespace trawl
