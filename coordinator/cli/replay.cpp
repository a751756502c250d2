#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "common/errors.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/run_or_file.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/story_options.hpp"
#include "coordinator/export/words.hpp"
#include "storage/run_folder.hpp"

namespace trawl {
namespace {

std::string first_trace(const RunFolder& run) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(run.path())) {
    if (entry.path().filename().string().starts_with("trace-") && entry.path().extension() == ".json")
      paths.push_back(entry.path());
  }
  if (paths.empty()) throw InputError(fmt::format("error: run {} has no trace", run.name()));
  std::string first = std::ranges::min(
      paths, [](const std::string& a, const std::string& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  if (paths.size() > 1)
    fmt::print(stderr, "note: the run has {} traces; this is {}\n", paths.size(), one_line(first, 1000));
  return first;
}

class Replay final : public Command {
 public:
  void declare(Options& options) override {
    options.text({"TRACE|RUN", "", "A trace file, or a run for its first trace (default: the latest run)"},
                 source_);
    declare_store(options, store_);
    options.flag("--recorded", "Use the model's text in the trace, not its files as they are now", recorded_);
    output_.declare(options);
  }

  ExitStatus run() override {
    const TraceRecord record =
        read_trace(names_file(source_, store_) ? source_ : first_trace(RunFolder::open(store_, source_)));
    const TraceOrigin& origin = record.origin;
    RecordedSources::Comparison disk;
    if (!recorded_) disk = origin.sources.compare_with_disk();
    for (const std::string& path : disk.changed) {
      fmt::print(stderr, "note: {} has changed since the trace was made; --recorded uses the old text\n",
                 one_line(path));
    }
    for (const std::string& path : disk.gone) {
      fmt::print(stderr, "note: {} is gone; using the text recorded in the trace\n", one_line(path));
    }
    const bool edited = !disk.changed.empty();
    const Model model = prepare_origin(
        import_model(origin.import, edited ? std::move(disk.current) : origin.sources.sealed()), origin);
    const Followed followed = follow_record(model, record, edited);

    StoryFacts facts{.target = followed.arrived ? name_of(model, followed.trace.target) : record.target,
                     .reproduced = followed.arrived,
                     .changed = disk.changed};
    const std::string subject = origin.property.empty() ? "" : one_line(origin.property) + ": ";
    const std::string shown =
        facts.target.kind.empty() ? "every step can be taken" : target_text(facts.target);
    facts.ending = followed.arrived ? "reproduced: " + subject + shown
                                    : "not reproduced: " + divergence_text(record, followed);
    output_.print(model, followed.trace, facts);
    return followed.arrived ? ExitStatus::done : ExitStatus::violated;
  }

 private:
  std::string source_;
  std::string store_ = default_store;
  bool recorded_ = false;
  StoryOptions output_;
};

}  // namespace

NamedCommand replay_command() {
  return {"replay", "Execute a trace again on its model, and show it", std::make_unique<Replay>()};
}

}  // namespace trawl
