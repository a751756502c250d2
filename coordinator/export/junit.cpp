#include "coordinator/export/junit.hpp"

#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

using pugi::xml_node;
using Result = JunitCase::Result;

void set(xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = one_line(value, 10'000).c_str();
}

void add_case(xml_node suite, const JunitCase& each) {
  xml_node test = suite.append_child("testcase");
  set(test, "name", each.name);
  set(test, "classname", each.suite);
  set(test, "time", fmt::format("{:.3f}", each.seconds));
  if (each.result == Result::passed) return;
  const bool failed = each.result == Result::failure;
  const xml_node problem = test.append_child(failed                         ? "failure"
                                             : each.result == Result::error ? "error"
                                                                            : "skipped");
  set(problem, "message", each.message);
  if (failed && !each.type.empty()) set(problem, "type", each.type);
  if (!each.text.empty()) problem.text() = each.text.c_str();
}

void add_counts(xml_node node) {
  for (const auto& [attribute, tag] : {std::pair{"tests", "testcase"},
                                       {"failures", "failure"},
                                       {"errors", "error"},
                                       {"skipped", "skipped"}}) {
    node.append_attribute(attribute) = node.select_nodes(fmt::format(".//{}", tag).c_str()).size();
  }
}

}  // namespace

std::string junit_xml(const std::string& title, const std::vector<JunitCase>& cases) {
  pugi::xml_document document;
  xml_node root = document.append_child("testsuites");
  set(root, "name", title);
  xml_node suite;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (i == 0 || cases[i].suite != cases[i - 1].suite)
      set(suite = root.append_child("testsuite"), "name", cases[i].suite);
    add_case(suite, cases[i]);
  }
  for (const xml_node child : root) add_counts(child);
  add_counts(root);
  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace trawl
