#include "coordinator/run/trace_record.hpp"

#include <fmt/core.h>

#include <map>

#include "coordinator/export/words.hpp"
#include "coordinator/import/possibility.hpp"
#include "coordinator/run/plan.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {
namespace {

const char* name_of(SiteKind kind) {
  switch (kind) {
    case SiteKind::assertion: return "assertion";
    case SiteKind::deadlock: return "deadlock";
    case SiteKind::claim: return "claim";
    case SiteKind::trace: return "trace";
    case SiteKind::invariant: return "invariant";
    case SiteKind::bad_activity: return "bad-activity";
    case SiteKind::no_activity: return "no-activity";
    case SiteKind::divergence: return "divergence";
    default: return "runtime";
  }
}

TargetName name_of(const Model& model, SiteId id) {
  if (id == endless_step) return {"runtime", "a step loops for ever"};
  const Site& site = model.sites[id];
  if (site.kind == SiteKind::invariant && is_possibility(site.message))
    return {"match", as_utf8(site.message) + " is met", SourcePlace::of(model, site.position)};
  const bool is_bare = site.kind == SiteKind::invariant && site.message.find(": ") == std::string::npos;
  const std::string message = is_bare ? site.message + " is violated" : site.message;
  return {name_of(site.kind), as_utf8(message), SourcePlace::of(model, site.position)};
}

TransitionName name_of(const Model& model, TransitionId id) {
  const Transition& transition = model.transitions[id];
  return {transition.machine == none<MachineId> ? "" : as_utf8(model.machines[transition.machine].name),
          SourcePlace::of(model, transition.position), as_utf8(transition.label)};
}

template <class Name>
Name comparable(Name name, bool edited) {
  if (edited) name.place = {};
  return name;
}

Target target_named(const Model& model, const TargetName& name, bool edited) {
  if (name.kind.empty()) return {};
  if (name.kind == "cycle") return {Target::Kind::cycle};
  for (const PredicateId id : model.predicates.ids()) {
    Target target{.kind = Target::Kind::condition, .predicate = id};
    if (comparable(name_of(model, target), edited) == comparable(name, edited)) return target;
  }
  Target target{Target::Kind::site};
  const auto consider = [&](SiteId id) {
    if (comparable(name_of(model, id), edited) == comparable(name, edited)) target.sites.push_back(id);
  };
  for (const SiteId id : model.sites.ids()) consider(id);
  consider(endless_step);
  return target;
}

}  // namespace

SourcePlace SourcePlace::of(const Model& model, Position position) {
  if (position.file == none<FileId>) return {};
  return {as_utf8(model.sources[position.file].path), position.line, position.column};
}

std::string SourcePlace::text() const {
  return file.empty() ? "" : fmt::format("{}:{}:{}", file, line, column);
}

TargetName name_of(const Model& model, const Target& target) {
  switch (target.kind) {
    case Target::Kind::site: return name_of(model, target.sites.at(0));
    case Target::Kind::cycle: return {"cycle", "a counterexample that repeats for ever"};
    case Target::Kind::condition:
      if (target.predicate == model.agenda.running) return name_of(model, model.agenda.divergence);
      return {"condition", as_utf8(model.predicates[target.predicate].text)};
    default: return {};
  }
}

TraceRecord record_trace(const Model& model, const Trace& trace, TraceOrigin origin) {
  TraceRecord record{std::move(origin), name_of(model, trace.target), {}, trace.moves, trace.cycle_start};
  std::vector<TransitionId> places(model.transitions.size(), none<TransitionId>);
  for (Move& move : record.moves) {
    for (TransitionId& id : move.fired) {
      TransitionId& place = places[index_of(id)];
      if (place == none<TransitionId>) {
        place = TransitionId(record.transitions.size());
        record.transitions.push_back(name_of(model, id));
      }
      id = place;
    }
  }
  return record;
}

Followed follow_record(const Model& model, const TraceRecord& record, bool edited) {
  std::map<TransitionName, TransitionId> alias_by_name;
  std::vector<TransitionId> alias_by_place;
  for (const TransitionName& name : record.transitions) {
    const auto next = TransitionId(alias_by_place.size());
    alias_by_place.push_back(alias_by_name.try_emplace(comparable(name, edited), next).first->second);
  }
  Following following;
  for (const TransitionId id : model.transitions.ids()) {
    const auto found = alias_by_name.find(comparable(name_of(model, id), edited));
    following.aliases.push_back(found == alias_by_name.end() ? none<TransitionId> : found->second);
  }
  Trace guide{record.moves, target_named(model, record.target, edited), record.cycle_start};
  for (Move& move : guide.moves) {
    for (TransitionId& id : move.fired) id = alias_by_place[index_of(id)];
  }
  return follow(model, guide, following);
}

Model prepare_origin(Model imported, const TraceOrigin& origin) {
  add_analyses(imported, origin.property, origin.route);
  const Goal goal = goal_named(imported, origin.property, origin.fair);
  return prepare(std::move(imported), goal);
}

}  // namespace trawl
