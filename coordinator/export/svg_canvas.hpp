#pragma once

#include <string>
#include <utility>
#include <vector>

namespace trawl {

/// Collects shapes, and texts in a font of fixed width. Later ones cover earlier ones.
class SvgCanvas {
 public:
  using Points = std::vector<std::pair<double, double>>;

  static double text_width(const std::string& text);

  void rectangle(double x, double y, double width, double height, const char* fill, const char* stroke);
  void line(double x1, double y1, double x2, double y2, const char* colour);
  void path(const Points& points, const char* colour, bool dashed, int thickness = 1);
  void polygon(const Points& points, const char* fill, const char* stroke, bool dashed);
  void dot(double x, double y, const char* fill, const char* stroke, int radius = 3);
  /// `label` is one line of UTF-8, and may hold any character.
  void text(double x, double y, const std::string& label, const char* anchor, const char* colour);

  /// The document, on a white ground.
  [[nodiscard]] std::string finish(double width, double height) const;

 private:
  std::string shapes_;
};

}  // namespace trawl
