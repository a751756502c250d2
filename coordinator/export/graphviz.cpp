#include "coordinator/export/graphviz.hpp"

#include <cstdlib>
#include <cstring>

#include "common/errors.hpp"
#include "coordinator/export/output_file.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/workers/child_process.hpp"

namespace trawl {
namespace {

using namespace std::chrono_literals;

constexpr auto layout_patience = 120s;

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
  const TemporaryFolder folder;
  write_output(folder.file("graph.dot"), graph);
  // The two limits keep the layout of a tree with many merges from taking minutes.
  ChildProcess dot(CommandLine{{"dot", "-Tsvg", "-Gnslimit=5", "-Gmclimit=0.3", "-o",
                                folder.file("graph.svg"), folder.file("graph.dot")}});
  const auto deadline = std::chrono::steady_clock::now() + layout_patience;
  std::vector<std::string> said;
  for (bool ended = false; !ended;) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw Failure("Graphviz did not lay the graph out in two minutes; " + advice);
    }
    ended = dot.status().has_value();
    for (std::string& remark : dot.read_lines(50ms)) said.push_back(std::move(remark));
  }
  const auto picture = dot.status() == 0 ? file_contents(folder.file("graph.svg")) : std::nullopt;
  if (!picture) throw Failure("a picture needs Graphviz's dot, which failed: " + one_line(joined(said, " ")));
  return *picture;
}

}  // namespace trawl
