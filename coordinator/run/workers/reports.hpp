#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace trawl {

/// A line from a rank to its launcher. It goes over standard error, which mpirun forwards from every host,
/// and which still works when the disk is full or MPI is stuck.
struct RankReport {
  enum class Kind : char {
    alive = 'a',    ///< The text is the rank's number.
    note = 'n',     ///< For `Watcher::tell`.
    refusal = 'r',  ///< An InputError.
    failure = 'f',  ///< An error that another launch would meet again.
    done = 'd',     ///< The last checkpoint is committed.
  };
  Kind kind;
  std::string text;
};

inline constexpr std::chrono::milliseconds heartbeat_interval{250};

void send_report(RankReport::Kind kind, std::string_view text = {});

/// Empty if the line is other output.
std::optional<RankReport> parse_report(std::string_view line);

}  // namespace trawl
