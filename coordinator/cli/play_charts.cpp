#include "coordinator/cli/play_charts.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/export/lsc/accounts.hpp"
#include "coordinator/export/stories.hpp"
#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

using Ending = Path::Ending;

constexpr const char* help =
    "Give inputs, such as dial(X), call[1..3] or cold send a -> b: m. Commands: :next for another legal "
    "path, "
    ":all, :undo, :quit.\n";

std::optional<std::string> ask(std::FILE* out, const char* prompt) {
  fmt::print(out, "{}", prompt);
  std::fflush(out);
  std::string line;
  if (!std::getline(std::cin, line)) return std::nullopt;
  return line.erase(line.find_last_not_of(" \t\r") + 1).erase(0, line.find_first_not_of(" \t"));
}

class ChartPlayer {
 public:
  explicit ChartPlayer(const PlayRequest& request)
      : request_(request),
        charts_(
            lsc::parse_charts(sources_, open_file(sources_, request.import.path), request.import.defines)),
        out_(request.format == "text" ? stdout : stderr) {
    if (!request.inputs_path.empty())
      lsc::parse_inputs(sources_, open_file(sources_, request.inputs_path), charts_, inputs_);
    if (request.events)
      lsc::parse_inputs(sources_, sources_.add("<--events>", *request.events), charts_, inputs_);
  }

  ExitStatus run() {
    if (request_.interactive) converse();
    std::uint64_t wanted = request_.all ? UINT64_MAX : wanted_;
    lsc::Played played = play(wanted, false);
    if (request_.format != "text") {
      fmt::print("{}", document(played, wanted));
      return status(played.paths, wanted);
    }
    const bool offers =
        !request_.all && !request_.interactive && isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
    for (std::size_t shown = 0;; played = play(++wanted, false)) {
      shown = print(played, shown, 0);
      if (!offers || played.paths.count(Ending::clean) < wanted) break;
      const auto answer = ask(stdout, "Another? [Y/n] ");
      if (!answer || !(answer->empty() || answer->starts_with('y') || answer->starts_with('Y'))) break;
    }
    fmt::print("{}\n", summary(played.paths, wanted));
    return status(played.paths, wanted);
  }

 private:
  [[nodiscard]] lsc::Played play(std::uint64_t wanted, bool open_ended) const {
    PathLimits limits{.wanted = wanted,
                      .kept = wanted == UINT64_MAX ? request_.limit : request_.limit + wanted - 1};
    if (request_.steps) limits.busy_steps = *request_.steps;
    return lsc::play(sources_, charts_, inputs_, limits, open_ended);
  }

  static bool complete(const Paths& paths, std::uint64_t wanted) {
    const bool stopped = wanted != UINT64_MAX && paths.count(Ending::clean) >= wanted;
    return !stopped && !paths.cut && paths.count(Ending::too_long) == 0;
  }

  static ExitStatus status(const Paths& paths, std::uint64_t wanted) {
    if (paths.count(Ending::clean) > 0 && wanted != UINT64_MAX) return ExitStatus::done;
    if (!complete(paths, wanted)) return ExitStatus::unknown;
    return paths.count(Ending::clean) > 0 ? ExitStatus::done : ExitStatus::violated;
  }

  [[nodiscard]] std::string summary(const Paths& paths, std::uint64_t wanted) const {
    std::string text = lsc::tally_text(paths);
    if (paths.cut) return text + "; the search was cut short";
    if (wanted != UINT64_MAX && paths.count(Ending::clean) >= wanted)
      return text + " so far; --all finds every one";
    const bool left_out =
        std::ranges::any_of(paths.counts, [&](std::uint64_t count) { return count > request_.limit; });
    return left_out && wanted == UINT64_MAX ? text + "; --limit shows more of them" : text;
  }

  /// Prints the kept paths from number `first` on, and returns how many there are.
  std::size_t print(const lsc::Played& played, std::size_t first, std::size_t first_input) {
    const std::vector<lsc::Account> accounts = lsc::accounts_of(charts_, played);
    Paths::Counts numbers{};
    for (std::size_t i = 0; i < accounts.size(); ++i) {
      const std::uint64_t number = ++numbers[index_of(accounts[i].ending)];
      if (i >= first) fmt::print(out_, "{}\n", lsc::account_text(sources_, accounts[i], number, first_input));
    }
    return accounts.size();
  }

  /// A chart of the last legal path, or else of the first that is not.
  [[nodiscard]] std::string document(const lsc::Played& played, std::uint64_t wanted) const {
    const std::vector<lsc::Account> accounts = lsc::accounts_of(charts_, played);
    if (request_.format == "json")
      return lsc::accounts_json(played, accounts, complete(played.paths, wanted));
    if (accounts.empty()) throw InputError("trawl: error: the search was cut short before any path ended");
    const lsc::Account* shown = accounts.data();
    for (const lsc::Account& account : accounts) {
      if (account.ending == Ending::clean) shown = &account;
    }
    return story_in(request_.format, played.script.model, shown->story,
                    {.ending = shown->message.empty() ? "a legal path" : shown->message});
  }

  void converse() {
    fmt::print(out_, "{}", help);
    if (!inputs_.list.empty()) print(play(1, true), 0, 0);
    for (std::optional<std::string> line; (line = ask(out_, "> ")) && *line != ":quit" && *line != ":q";) {
      try {
        obey(*line);
      } catch (const InputError& error) {
        fmt::print(out_, "{}\n", error.what());
      }
    }
    fmt::print(out_, "\n");
  }

  void obey(const std::string& line) {
    if (line == ":all") {
      const lsc::Played played = play(UINT64_MAX, true);
      print(played, 0, 0);
      fmt::print(out_, "{}\n", summary(played.paths, UINT64_MAX));
    } else if (line == ":next") {
      const std::size_t seen = play(wanted_, true).paths.kept.size();
      const lsc::Played played = play(wanted_ + 1, true);
      print(played, seen, 0);
      if (played.paths.count(Ending::clean) <= wanted_) return fmt::print(out_, "no other legal path\n");
      ++wanted_;
    } else if (line == ":undo" && !history_.empty()) {
      take_back();
      fmt::print(out_, "back to {}\n", counted(inputs_.list.size(), "input"));
    } else if (line.empty() || line.starts_with(':')) {
      fmt::print(out_, "{}", help);
    } else {
      give(line);
    }
  }

  void take_back() {
    inputs_ = std::move(history_.back());
    history_.pop_back();
    wanted_ = 1;
  }

  /// Shows the new super-steps alone, unless the earlier ones had to change.
  void give(const std::string& line) {
    const std::vector<Path> before = play(wanted_, true).paths.kept;
    history_.push_back(inputs_);
    try {
      lsc::parse_inputs(sources_, sources_.add("<input>", line), charts_, inputs_);
      wanted_ = 1;
      const lsc::Played played = play(1, true);
      const bool legal = played.paths.count(Ending::clean) > 0;
      const bool goes_on =
          !legal ||
          (!before.empty() && played.paths.kept.back().choices.size() >= before.back().choices.size() &&
           std::equal(before.back().choices.begin(), before.back().choices.end(),
                      played.paths.kept.back().choices.begin()));
      print(played, 0, goes_on ? history_.back().list.size() : 0);
      if (!legal) throw InputError("no legal path was found, so the input is taken back");
    } catch (const InputError&) {
      take_back();
      throw;
    }
  }

  const PlayRequest& request_;
  Sources sources_;
  lsc::Charts charts_;
  lsc::Inputs inputs_;
  std::FILE* out_;
  std::vector<lsc::Inputs> history_;
  /// The number of the legal path that the dialogue is on.
  std::uint64_t wanted_ = 1;
};

}  // namespace

ExitStatus play_charts(const PlayRequest& request) { return ChartPlayer(request).run(); }

}  // namespace trawl
