#pragma once

#include "coordinator/run/judge.hpp"

namespace trawl {

/// Turns the witnesses of a search into what a report shows.
class Discoverer {
 public:
  /// The arguments must outlive it.
  Discoverer(const EndedSearch& search, const Session& session, StoredNodes& nodes)
      : search_(search), session_(session), nodes_(nodes) {}

  /// What the subject is, without a trace.
  [[nodiscard]] Discovery note(const Subject& subject) const;

  /// With a trace that has replayed. A symbolic witness may prove nothing: then `doubts` is told why.
  std::optional<Discovery> confirm(const Subject& subject, std::vector<std::string>& doubts);

 private:
  const EndedSearch& search_;
  const Session& session_;
  StoredNodes& nodes_;
};

}  // namespace trawl
