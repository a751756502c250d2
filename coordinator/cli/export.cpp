#include <fmt/core.h>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/run_or_file.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/terminal_watcher.hpp"
#include "coordinator/export/exporters.hpp"
#include "coordinator/export/lsc/pictures.hpp"
#include "coordinator/export/output_file.hpp"
#include "coordinator/run/stored_run.hpp"

namespace trawl {
namespace {

/// A tree is for reading, so by default no reduction clears its values or joins its steps.
Request plain_request() { return {.command = "explore", .reduce = "none"}; }

class Export final : public Command {
 public:
  void declare(Options& options) override {
    options.text({"RUN|MODEL", "", "A run (default: the latest in the store), or a model's file"}, source_);
    options.group("Output");
    std::string formats;
    for (const auto& [name, exporter] : exporters()) formats += (formats.empty() ? "" : "|") + name;
    options.choice({"--format", formats, "Default: by the extension of --output, else dot"}, format_);
    options.text({"-o,--output", "FILE", "Default: standard output"}, output_);
    options.count({"--limit", "N", "Show the first N nodes of a tree (default: 500)"}, limit_, 1,
                  max_tree_nodes);
    declare_store(options, resources_.store);
    options.group("Model");
    declare_reading(options, request_.import);
    declare_search(options, request_);
  }

  ExitStatus run() override {
    if (!output_.empty()) require_writable(output_);
    const Exporter& exporter = chosen_exporter();
    if (names_file(source_, resources_.store)) {
      request_.import.path = source_;
    } else if (request_ != plain_request()) {
      throw InputError("trawl: error: a run keeps its own options; name a model's file to explore it anew");
    }
    const std::string text = draws_charts(exporter) ? charts_picture()
                             : exporter.of_model    ? exporter.of_model(model())
                             : exporter.of_run      ? exporter.of_run(whole_run())
                                                    : exporter.of_tree(tree());
    if (output_.empty()) {
      fmt::print("{}", text);
    } else {
      write_output(output_, text);
    }
    return ExitStatus::done;
  }

 private:
  [[nodiscard]] const Exporter& chosen_exporter() const {
    if (!format_.empty()) return exporters().at(format_);
    const std::string extension = extension_of(output_);
    if (extension.empty() || extension == ".gv") return exporters().at("dot");
    const auto found = exporters().find(extension.substr(1));
    if (found != exporters().end()) return found->second;
    throw InputError(output_ + ": error: its extension names no format; choose one with --format");
  }

  /// Charts are pictures themselves. With an option of the search, it is their tree that is wanted.
  [[nodiscard]] bool draws_charts(const Exporter& exporter) const {
    Request plain = plain_request();
    plain.import = request_.import;
    return &exporter == &exporters().at("svg") && request_ == plain && !plain.import.path.empty() &&
           language_for(plain.import).name == "lsc";
  }

  [[nodiscard]] std::string charts_picture() const {
    Sources sources;
    const FileId file = open_file(sources, source_);
    return lsc::charts_svg(lsc::parse_charts(sources, file, request_.import.defines));
  }

  [[nodiscard]] Model model() const {
    if (!request_.import.path.empty()) return import_model(request_.import);
    const StoredRun run = StoredRun::open(resources_.store, source_);
    ImportOptions import = run.record().request.import;
    import.outgrown = run.room(0, true);
    return import_model(import, run.record().sources.sealed());
  }

  RunTree tree() {
    const std::string name = request_.import.path.empty() ? source_ : explore(limit_ + 1);
    RunTree tree = tree_of(StoredRun::open(resources_.store, name), limit_);
    for (const std::string& note : tree.notes) fmt::print(stderr, "note: {}\n", note);
    return tree;
  }

  /// A model may have no end of states, so its search has a limit.
  StoredRun whole_run() {
    constexpr std::uint64_t default_nodes = 20'000;
    if (request_.import.path.empty()) return StoredRun::open(resources_.store, source_);
    return StoredRun::open(resources_.store,
                           explore(request_.max_nodes == unlimited ? default_nodes : unlimited));
  }

  /// On one thread, so that the same options always give the same tree. Returns the name of the run.
  std::string explore(std::uint64_t most_nodes) {
    request_.max_nodes = std::min(request_.max_nodes, most_nodes);
    resources_.placement.threads = 1;
    TerminalWatcher watcher;
    return start_run(request_, {.resources = resources_, .watcher = &watcher}).name;
  }

  std::string source_;
  std::string format_;
  std::string output_;
  std::uint64_t limit_ = 500;
  Request request_ = plain_request();
  Resources resources_;
};

}  // namespace

NamedCommand export_command() {
  return {"export",
          "Write an explored tree, a chart with its coverage, or a model as xLIA or a Mealy machine",
          std::make_unique<Export>()};
}

}  // namespace trawl
