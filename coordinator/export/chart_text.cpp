#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "coordinator/export/chart.hpp"
#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

using Kind = Chart::Row::Kind;

/// The lifelines across one row, with its arrow or mark. The row's text goes to the right of them all.
std::string drawing(const Chart::Row& row, const std::vector<std::size_t>& columns) {
  std::string line(columns.back() + 1, row.kind == Kind::cycle ? '=' : ' ');
  for (const std::size_t column : columns) line[column] = row.kind == Kind::gap ? ':' : '|';
  const std::size_t at = columns[row.lifeline];
  if (row.kind == Kind::note) line[at] = '*';
  if (row.kind == Kind::fault) line[at] = 'X';
  if (row.kind == Kind::send) line[at] = '!';
  if (row.kind != Kind::message) return line;
  const std::size_t from = columns[row.sender];
  std::fill(&line[std::min(from, at)], &line[std::max(from, at)], '-');
  line[from] = '+';
  line[at] = from == at ? '?' : from < at ? '>' : '<';
  return line;
}

std::string plantuml_row(const Chart::Row& row, std::size_t index) {
  const std::string text = plantuml_text(row.text);
  switch (row.kind) {
    case Kind::note: return fmt::format("rnote over p{} : {}\n", row.lifeline, text);
    case Kind::fault: return fmt::format("hnote over p{} #FFCCCC : {}\n", row.lifeline, text);
    case Kind::send: return fmt::format("rnote over p{} : sends {}\n", row.lifeline, text);
    case Kind::cycle: return fmt::format("loop {}\n", text);
    case Kind::gap: return fmt::format("... {} ...\n", text);
    default:
      return fmt::format("p{} {} p{} : {}\n", row.sender, row.sent == index ? "->" : "->>", row.lifeline,
                         text);
  }
}

}  // namespace

std::string plantuml_text(const std::string& text) {
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool lone = i > 0 && text[i - 1] != text[i] && text[i + 1] != text[i];
    const bool plain = byte >= 0x80 || std::isalnum(byte) != 0 ||
                       std::string_view(" ,:;?+()").find(text[i]) != std::string::npos ||
                       (lone && std::string_view("_-=.!").find(text[i]) != std::string::npos);
    escaped += plain ? std::string(1, text[i]) : fmt::format("<U+{:04X}>", byte);
  }
  return escaped;
}

std::string chart_text(const Chart& chart) {
  const std::size_t digits = std::to_string(chart.rows.empty() ? 0 : chart.rows.back().step).size();
  std::string text(digits + 2, ' ');
  std::vector<std::size_t> columns;
  std::size_t next = 0;
  for (const std::string& name : chart.lifelines) {
    columns.push_back(next + width_of(name) / 2);
    next += width_of(name) + 4;
    text += name + "    ";
  }
  text.erase(text.size() - 4) += '\n';
  for (std::size_t i = 0; i < chart.rows.size(); ++i) {
    const Chart::Row& row = chart.rows[i];
    const bool numbered = row.kind != Kind::cycle && row.kind != Kind::gap;
    text += fmt::format("{:>{}}  {:<{}}{}", numbered ? std::to_string(row.step) : "", digits,
                        drawing(row, columns), next, row.text);
    if (row.kind == Kind::message && row.sent != i)
      text += fmt::format(", sent in {}", chart.rows[row.sent].step);
    text += '\n';
  }
  return text + chart.caption + '\n';
}

std::string chart_plantuml(const Chart& chart) {
  std::string text = "@startuml\n";
  for (std::size_t i = 0; i < chart.lifelines.size(); ++i) {
    text += fmt::format("participant \"{}\" as p{}\n", plantuml_text(chart.lifelines[i]), i);
  }
  for (std::size_t i = 0; i < chart.rows.size(); ++i) text += plantuml_row(chart.rows[i], i);
  if (std::ranges::count(chart.rows, Kind::cycle, &Chart::Row::kind) > 0) text += "end\n";
  return text + fmt::format("caption {}\n@enduml\n", plantuml_text(chart.caption));
}

}  // namespace trawl
