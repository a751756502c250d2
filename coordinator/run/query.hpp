#pragma once

#include "coordinator/run/report.hpp"
#include "coordinator/run/stored_run.hpp"

namespace trawl {

struct Question {
  enum class Kind : std::uint8_t { observe, reach, invariant };
  Kind kind = Kind::observe;
  std::string condition;
};

struct Reply {
  Question question;
  /// The stored states that can satisfy the condition, or break the invariant. Empty if the stored values may
  /// not be those of the model.
  std::optional<std::uint64_t> states;
  /// A trace to one of them, which has replayed on the unreduced model.
  std::optional<Discovery> example;
  /// Why the stored states may not be all that there is to know.
  std::vector<std::string> doubts;
  /// The options with which `explore` would store what is missing.
  std::string remedy;

  /// An example settles whether there is such a state, but not how many there are.
  [[nodiscard]] bool settled() const {
    return doubts.empty() || (example && question.kind != Question::Kind::observe);
  }
};

struct QueryReport {
  std::string run;
  std::uint64_t states = 0;
  std::vector<Reply> replies;
};

/// Answers from the nodes of the run's first search, and writes traces to its folder. Throws InputError.
QueryReport query_run(const StoredRun& run, const std::vector<Question>& questions, bool narrate);

}  // namespace trawl
