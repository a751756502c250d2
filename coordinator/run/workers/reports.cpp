#include "coordinator/run/workers/reports.hpp"

#include <algorithm>
#include <cstdio>

namespace trawl {
namespace {

constexpr std::string_view marker = "\x1etrawl ";
constexpr char line_break = '\x1f';
/// Within what a pipe takes in one piece, so that the lines of threads do not mix.
constexpr std::size_t longest_text = 4000;

}  // namespace

void send_report(RankReport::Kind kind, std::string_view text) {
  std::string line = std::string(marker) + static_cast<char>(kind);
  line += text.substr(0, longest_text);
  std::replace(line.begin(), line.end(), '\n', line_break);
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

std::optional<RankReport> parse_report(std::string_view line) {
  const std::size_t at = line.rfind(marker);
  if (at == std::string_view::npos || line.size() == at + marker.size()) return std::nullopt;
  line.remove_prefix(at + marker.size());
  RankReport report{RankReport::Kind{line.front()}, std::string(line.substr(1))};
  std::replace(report.text.begin(), report.text.end(), line_break, '\n');
  return report;
}

}  // namespace trawl
