#pragma once

#include "common/analysis/route.hpp"
#include "coordinator/run/recorded_model.hpp"
#include "worker/trace/follow.hpp"

namespace trawl {

/// A position that outlives its model. The file is empty if there is none.
struct SourcePlace {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  static SourcePlace of(const Model& model, Position position);
  /// "file:line:column", or empty.
  [[nodiscard]] std::string text() const;
  auto operator<=>(const SourcePlace&) const = default;
};

struct TransitionName {
  std::string machine;
  SourcePlace place;
  std::string label;
  auto operator<=>(const TransitionName&) const = default;
};

struct TargetName {
  /// As `Discovery::kind`; empty if the trace shows nothing.
  std::string kind;
  std::string message;
  SourcePlace place;
  bool operator==(const TargetName&) const = default;
};

TargetName name_of(const Model& model, const Target& target);

/// What a model is prepared from.
struct TraceOrigin {
  ImportOptions import;
  RecordedSources sources;
  std::string property;
  bool fair = false;
  Route route;
};

/// A trace that needs no run and no file, and that an edited model can still be asked to follow.
struct TraceRecord {
  TraceOrigin origin;
  TargetName target;
  std::vector<TransitionName> transitions;
  /// Their transitions are places in `transitions`.
  std::vector<Move> moves;
  std::size_t cycle_start = 0;
};

TraceRecord record_trace(const Model& model, const Trace& trace, TraceOrigin origin);

/// Follows `record` on `model`, which is prepared without reductions. If the model was `edited`, lines may
/// have moved, so transitions and sites are told by their machines and texts alone.
Followed follow_record(const Model& model, const TraceRecord& record, bool edited);

/// The unreduced model of the origin's property. Throws InputError.
Model prepare_origin(Model imported, const TraceOrigin& origin);

/// The text of a trace file.
std::string trace_json(const TraceRecord& record);
/// Throws InputError.
TraceRecord read_trace(const std::string& path);

}  // namespace trawl
