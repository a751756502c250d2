#pragma once

#include "coordinator/run/lsc/script.hpp"
#include "worker/trace/story.hpp"

namespace trawl::lsc {

/// A path of play-out in the author's terms.
struct Account {
  /// An input, or an event of a main chart. Unknowns appear by their names.
  struct Entry {
    PlayOut::Meaning meaning;
    /// Whether the user gave it.
    bool given = false;
    std::vector<Instances> sets;
    std::vector<std::string> arguments;
    /// "send chan[1..3] -> switch: connect".
    std::string text;
    /// Empty if no chart reads the time.
    std::string time;
  };

  Path::Ending ending = Path::Ending::clean;
  std::vector<Entry> entries;
  /// What must hold of the unknowns for this path to be taken.
  std::vector<std::string> constraints;
  /// Why it is not legal, and the events at which the violated copy stands.
  std::string message;
  Position position;
  std::vector<std::string> cut;
  /// The existential charts that it contains.
  std::set<std::string> happened;
  /// The shared variables at its end.
  std::vector<Binding> values;
  /// For sequence charts and pictures.
  Story story;

  /// The events of main charts.
  [[nodiscard]] std::size_t length() const;
};

/// One for each path that was kept.
std::vector<Account> accounts_of(const Charts& charts, const Played& played);

/// Leaves out what came before input number `first_input`.
std::string account_text(const Sources& sources, const Account& account, std::size_t number,
                         std::size_t first_input = 0);
/// "2 legal paths, 1 violation".
std::string tally_text(const Paths& paths);
std::string accounts_json(const Played& played, const std::vector<Account>& accounts, bool complete);

}  // namespace trawl::lsc
