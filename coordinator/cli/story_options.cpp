#include "coordinator/cli/story_options.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "coordinator/cli/shared_options.hpp"
#include "coordinator/export/words.hpp"

namespace trawl {

void StoryOptions::declare(Options& options) {
  options.group("Output");
  options.choice({"--format", story_formats, "Steps, or a message sequence chart (default: text)"}, format_);
  declare_json(options, json_);
  options.flag("--all", "Show every step, on a terminal too; when simulating .lsc charts, every path", all_);
}

void StoryOptions::print(const Model& model, const Trace& trace, const StoryFacts& facts) const {
  constexpr std::size_t margin = 5 * terminal_margin;
  const bool ends_only = !all_ && (is_text() || format() == "msc") && isatty(STDOUT_FILENO) != 0;
  fmt::print("{}", story_in(format(), model, tell(model, trace, ends_only ? margin : SIZE_MAX), facts));
}

std::string divergence_text(const TraceRecord& record, const Followed& followed) {
  const std::size_t step = followed.trace.moves.size();
  if (step >= record.moves.size()) {
    if (record.target.kind == "cycle") return "every step can be taken, but they close no accepting cycle";
    return "every step can be taken, but this does not follow: " + target_text(record.target);
  }
  std::vector<std::string> names;
  for (const TransitionId place : record.moves[step].fired) {
    const TransitionName& name = record.transitions[index_of(place)];
    names.push_back(fmt::format("{}: {}", name.machine, name.label));
  }
  return fmt::format("step {} cannot be taken{}{}", step, names.empty() ? "" : ": ",
                     one_line(joined(names, "; ")));
}

}  // namespace trawl
