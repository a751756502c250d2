#include <fmt/core.h>

#include "coordinator/export/exporters.hpp"
#include "coordinator/export/graphviz.hpp"
#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

constexpr std::size_t most_lines = 8;
constexpr std::size_t longest_line = 70;

std::string line(std::string_view text, std::size_t limit = longest_line) { return dot_line(text, limit); }

/// The last of `texts`, since those of a path condition are the newest.
std::string lines(const std::string& prefix, const std::vector<std::string>& texts) {
  const std::size_t first = texts.size() - std::min(texts.size(), most_lines);
  std::string label = first > 0 ? line(prefix + "...") : "";
  for (std::size_t i = first; i < texts.size(); ++i) label += line(prefix + texts[i]);
  return label;
}

const char* colour(const TreeNode& node) {
  if (!node.findings.empty()) return "#ffd6d6";
  if (!node.marks.empty()) return "#d6f5d6";
  if (!node.cut) return "white";
  return node.cut->filter == "merge" ? "#eeeeee" : "#fff2c4";
}

std::string node_dot(const TreeNode& node, std::size_t place) {
  std::string label = line(fmt::format("{}: {}", place, joined(node.states, ", "))) +
                      lines("", node.changes) + lines("if ", node.path_condition) +
                      lines("observed: ", node.marks) + lines("found: ", node.findings);
  if (node.cut) label += line(fmt::format("cut by {}: {}", node.cut->filter, node.cut->reason));
  const std::string step = lines("", node.fired) + lines("", node.inputs) + lines("", node.outputs);
  std::string text = fmt::format("  n{} [label=\"{}\", fillcolor=\"{}\"];\n", place, label, colour(node));
  text += fmt::format("  {} -> n{} [label=\"{}\"];\n",
                      node.parent ? fmt::format("n{}", *node.parent) : "start", place, step);
  if (node.cut && node.cut->into) {
    text +=
        fmt::format("  n{} -> n{} [style=dashed, color=gray50, constraint=false];\n", place, *node.cut->into);
  }
  return text;
}

}  // namespace

std::string tree_dot(const RunTree& tree) {
  std::string title = line(tree.model);
  for (const std::string& note : tree.notes) title += line("Note: " + note, 200);
  std::string text = fmt::format(
      "digraph tree {{\n  graph [label=\"{}\", labelloc=t, nodesep=0.4, labeljust=l, fontname=Helvetica, "
      "fontsize=11];\n"
      "  node [shape=box, margin=\"0.2,0.08\", style=\"rounded,filled\", fontname=Helvetica, fontsize=10];\n"
      "  edge [fontname=Helvetica, fontsize=10, fontcolor=\"#1a4d99\"];\n  start [shape=point];\n",
      title);
  for (std::size_t place = 0; place < tree.nodes.size(); ++place) text += node_dot(tree.nodes[place], place);
  return text + "}\n";
}

std::string tree_svg(const RunTree& tree) {
  return graphviz_svg(tree_dot(tree), "lower --limit, or use --format dot");
}

}  // namespace trawl
