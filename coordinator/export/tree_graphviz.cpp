#include <fmt/core.h>

#include <cstdlib>
#include <cstring>

#include "common/errors.hpp"
#include "coordinator/export/exporters.hpp"
#include "coordinator/export/output_file.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/workers/child_process.hpp"

namespace trawl {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_lines = 8;
constexpr std::size_t longest_line = 70;
constexpr auto layout_patience = 120s;

/// One left-aligned line of a quoted label. Graphviz reads entities and backslash codes there.
std::string line(std::string_view text, std::size_t limit = longest_line) {
  std::string escaped;
  for (const char character : one_line(text, limit)) {
    if (character == '"' || character == '\\') escaped += '\\';
    escaped += character;
    if (character == '&') escaped += "amp;";
  }
  return escaped + "\\l";
}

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

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "trawl-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw Failure("cannot make " + path_ + ": " + std::strerror(errno));
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] std::string file(const char* name) const {
    return std::filesystem::absolute(std::filesystem::path(path_) / name);
  }

 private:
  std::string path_;
};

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
  const TemporaryFolder folder;
  write_output(folder.file("tree.dot"), tree_dot(tree));
  // The two limits keep the layout of a tree with many merges from taking minutes.
  ChildProcess dot(CommandLine{{"dot", "-Tsvg", "-Gnslimit=5", "-Gmclimit=0.3", "-o", folder.file("tree.svg"),
                                folder.file("tree.dot")}});
  const auto deadline = std::chrono::steady_clock::now() + layout_patience;
  std::vector<std::string> said;
  for (bool ended = false; !ended;) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw Failure("Graphviz did not lay the tree out in two minutes; lower --limit, or use --format dot");
    }
    ended = dot.status().has_value();
    for (std::string& remark : dot.read_lines(50ms)) said.push_back(std::move(remark));
  }
  const auto picture = dot.status() == 0 ? file_contents(folder.file("tree.svg")) : std::nullopt;
  if (!picture)
    throw Failure("--format svg needs Graphviz's dot, which failed: " + one_line(joined(said, " ")));
  return *picture;
}

}  // namespace trawl
