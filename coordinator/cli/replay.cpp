#include <fmt/core.h>

#include "coordinator/cli/command.hpp"
#include "coordinator/cli/story_options.hpp"
#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

class Replay final : public Command {
 public:
  void declare(Options& options) override {
    options.text({"TRACE", "", "A trace file, as check or simulate wrote it"}, path_,
                 Options::Times::required);
    options.flag("--recorded", "Use the model's text in the trace, not its files as they are now", recorded_);
    output_.declare(options);
  }

  ExitStatus run() override {
    const TraceRecord record = read_trace(path_);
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
  std::string path_;
  bool recorded_ = false;
  StoryOptions output_;
};

}  // namespace

NamedCommand replay_command() {
  return {"replay", "Execute a trace again on its model, and show it", std::make_unique<Replay>()};
}

}  // namespace trawl
