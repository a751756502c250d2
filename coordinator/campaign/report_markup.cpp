#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

#include "coordinator/campaign/reports.hpp"
#include "coordinator/dashboard/assets.hpp"
#include "coordinator/export/chart.hpp"
#include "coordinator/export/junit.hpp"
#include "coordinator/export/reports.hpp"
#include "coordinator/export/words.hpp"

namespace trawl::campaign {
namespace {

using pugi::xml_node;
constexpr std::size_t report_margin = 100;

std::string line_of(const std::string& text) { return one_line(text, 10'000); }

void set(xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = line_of(value).c_str();
}

xml_node add(xml_node parent, const char* tag, const std::string& style = "", const std::string& text = "") {
  xml_node node = parent.append_child(tag);
  if (!style.empty()) set(node, "class", style);
  if (!text.empty()) node.text() = text.c_str();
  return node;
}

std::string saved(const pugi::xml_document& document, unsigned flags) {
  std::ostringstream out;
  document.save(out, "  ", flags);
  return out.str();
}

JunitCase case_of(const Board& board, const Check& check) {
  const Standing& standing = board[check];
  JunitCase test{.suite = check.feature, .name = check.name, .seconds = standing.search_seconds};
  if (standing.verdict == Verdict::holds) return test;
  test.message = standing_text(board, check);
  test.result = standing.failure.empty() ? JunitCase::Result::skipped : JunitCase::Result::error;
  if (standing.verdict != Verdict::violated) return test;
  test.result = JunitCase::Result::failure;
  test.type = standing.violation.kind;
  test.text = fmt::format("{}\n{}\ntrawl replay {}", line_of(check.description), line_of(check.statement),
                          line_of(shell_word(board.trace_path(check))));
  return test;
}

void add_trace(xml_node body, const Board& board, const Check& check) {
  const Retelling told = retell(board.trace_path(check), report_margin);
  add(body, "pre", "", as_utf8(story_text(told.model, told.story)));
  const std::string svg =
      chart_svg(chart_of(told.model, told.story, one_line(board[check].violation.message)));
  add(body, "div", "chart").append_buffer(svg.data(), svg.size());
}

void add_line(xml_node section, const Board& board, const Check& check) {
  const Standing& standing = board[check];
  const std::string verdict(name_of(standing.verdict));
  const xml_node details = add(section, "details");
  const xml_node line = add(details, "summary", "line " + verdict);
  add(line, "span", "name", line_of(check.name));
  const xml_node track = add(line, "span", "track");
  for (std::uint32_t round = 1; round <= board.list->limits.rounds + 1; ++round)
    add(track, "i",
        round <= std::max(board.round_of(check), standing.verdict == Verdict::violated ? 1U : 0U) ? "done"
                                                                                                  : "");
  add(line, "span", "verdict", verdict);
  const xml_node body = add(details, "div", "body");
  add(body, "p", "", line_of(check.description));
  add(body, "pre", "", line_of(check.statement));
  add(body, "p", "", standing_text(board, check));
  for (const auto& [time, event, detail] : standing.history)
    add(body, "p", "faint", fmt::format("{} {} {}", time, event, line_of(detail)));
  if (standing.verdict == Verdict::violated) add_trace(body, board, check);
}

}  // namespace

std::string board_junit(const Board& board) {
  std::vector<JunitCase> cases;
  cases.reserve(board.list->checks.size() + 1);
  for (const Check& check : board.list->checks) cases.push_back(case_of(board, check));
  if (!board.error.empty()) {
    cases.push_back({.suite = "Files",
                     .name = "The campaign and its models can be read",
                     .result = JunitCase::Result::failure,
                     .message = board.error});
  }
  return junit_xml(board.list->title, cases);
}

std::string board_html(const Board& board) {
  pugi::xml_document document;
  const xml_node body = add(document, "body", "report");
  add(body, "h1", "", line_of(board.list->title));
  add(body, "p", "faint", tally_text(board));
  if (!board.error.empty())
    add(body, "p", "", "These results are from before an edit: " + line_of(board.error));
  const std::string* feature = nullptr;
  xml_node section;
  for (const Check& check : board.list->checks) {
    if (feature == nullptr || *feature != check.feature)
      add(section = add(body, "section", "card"), "h2", "", line_of(check.feature));
    feature = &check.feature;
    add_line(section, board, check);
  }
  constexpr unsigned as_html =
      pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags;
  pugi::xml_document title;
  add(title, "title", "", line_of(board.list->title));
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta "
      "charset=\"utf-8\">{}<style>{}</style></head>{}</html>\n",
      saved(title, as_html), dashboard::asset("style.css").value(), saved(document, as_html));
}

}  // namespace trawl::campaign
