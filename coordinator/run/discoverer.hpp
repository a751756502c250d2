#pragma once

#include <memory>

#include "coordinator/run/judge.hpp"
#include "coordinator/run/trace_record.hpp"
#include "worker/search/stepper.hpp"
#include "worker/search/stored_nodes.hpp"

namespace trawl {

/// Writes an exact trace of the unreduced `model` to `file` in the run's folder.
Discovery keep_trace(const Model& model, const Trace& trace, TraceOrigin origin, const RunFolder& folder,
                     const std::string& file, bool narrate);

/// Turns the witnesses of a search into what a report shows.
class Discoverer {
 public:
  /// The arguments must outlive it.
  Discoverer(const EndedSearch& search, const Session& session, StoredNodes& nodes)
      : search_(search), session_(session), nodes_(nodes) {}

  /// A violation without its trace.
  [[nodiscard]] Discovery note(const Subject& subject) const;

  /// With a trace that has replayed. A symbolic witness may prove nothing: then `doubts` is told why.
  std::optional<Discovery> confirm(const Subject& subject, std::vector<std::string>& doubts);

 private:
  NodePath short_path(const Subject& subject);
  const Model& unreduced();

  const EndedSearch& search_;
  const Session& session_;
  StoredNodes& nodes_;
  std::unique_ptr<Stepper> stepper_;
  std::optional<Model> unreduced_;
  std::uint32_t traces_ = 0;
};

}  // namespace trawl
