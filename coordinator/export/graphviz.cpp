#include "coordinator/export/graphviz.hpp"

#include "common/errors.hpp"
#include "coordinator/export/output_file.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/workers/child_process.hpp"
#include "storage/temporary_folder.hpp"

namespace trawl {
namespace {

using namespace std::chrono_literals;

constexpr auto layout_patience = 120s;

}  // namespace

// Graphviz reads entities and backslash codes in a label.
std::string dot_line(std::string_view text, std::size_t limit) {
  std::string escaped;
  for (const char character : one_line(text, limit)) {
    if (character == '"' || character == '\\') escaped += '\\';
    escaped += character;
    if (character == '&') escaped += "amp;";
  }
  return escaped + "\\l";
}

std::string graphviz_svg(const std::string& graph, const std::string& advice) {
  const TemporaryFolder folder(std::filesystem::temp_directory_path() / "trawl-");
  const std::string source = folder.path() / "graph.dot";
  const std::string target = folder.path() / "graph.svg";
  write_output(source, graph);
  // The two limits keep the layout of a tree with many merges from taking minutes.
  ChildProcess dot(CommandLine{{"dot", "-Tsvg", "-Gnslimit=5", "-Gmclimit=0.3", "-o", target, source}});
  const auto deadline = std::chrono::steady_clock::now() + layout_patience;
  std::vector<std::string> said;
  for (bool ended = false; !ended;) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw Failure("Graphviz did not lay the graph out in two minutes; " + advice);
    }
    ended = dot.status().has_value();
    for (std::string& remark : dot.read_lines(50ms)) said.push_back(std::move(remark));
  }
  const auto picture = dot.status() == 0 ? file_contents(target) : std::nullopt;
  if (!picture) throw Failure("a picture needs Graphviz's dot, which failed: " + one_line(joined(said, " ")));
  return *picture;
}

}  // namespace trawl
