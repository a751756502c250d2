#include "coordinator/import/protocol/ports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/model/walk.hpp"
#include "common/source/files.hpp"
#include "coordinator/import/protocol/arguments.hpp"
#include "coordinator/import/protocol/parser.hpp"

namespace trawl::protocol {
namespace {

bool is_event(const Model& model, const Stmt& stmt, EventKind kind) {
  return stmt.kind == StmtKind::observe && model.events[EventId{stmt.id}].kind == kind;
}

Parameter parameter_of(const Model& model, const Stmt& observation, std::size_t index) {
  const Event& event = model.events[EventId{observation.id}];
  switch (model.exprs[observation.exprs[index]].sort) {
    case Sort::boolean: return {Type::boolean};
    case Sort::rational: return {Type::rational};
    case Sort::text: return {Type::text};
    case Sort::integer: break;
  }
  if (index >= event.enumerations.size() || event.enumerations[index] == none<EnumId>) return {Type::integer};
  Parameter parameter{Type::enumeration};
  for (const auto& [value, name] : model.enumerations[event.enumerations[index]].names)
    parameter.names.push_back(name);
  return parameter;
}

/// Machines that move at once each work on a copy of the state, so only one of them may move the frame.
class Simultaneity {
 public:
  explicit Simultaneity(const Model& model) : model_(model) {}

  /// Whether two children of `stmt` can both emit in one step.
  bool clashes(const Stmt& stmt) {
    if (stmt.kind != StmtKind::together && stmt.kind != StmtKind::meet) return false;
    const bool all_move = stmt.kind == StmtKind::together || stmt.id == 1;
    return std::ranges::count_if(stmt.children,
                                 [&](StmtId id) { return all_move ? facts(id).emits : facts(id).both; }) > 1;
  }

 private:
  struct Facts {
    bool emits = false;
    bool waits = false;
    /// One path emits and waits for a rendezvous.
    bool both = false;
  };

  const Facts& facts(StmtId id) {
    const auto [entry, added] = known_.try_emplace(id);
    Facts& own = entry->second;
    if (!added) return own;
    const Stmt& stmt = model_.stmts[id];
    own.emits = is_event(model_, stmt, EventKind::output);
    own.waits = stmt.kind == StmtKind::offer || stmt.kind == StmtKind::accept;
    const bool chains = stmt.kind == StmtKind::sequence || stmt.kind == StmtKind::together;
    for_each_part(model_, stmt, [&](StmtId child) {
      const Facts part = facts(child);
      own.both |= part.both || (chains && ((own.emits && part.waits) || (own.waits && part.emits)));
      own.emits |= part.emits;
      own.waits |= part.waits;
    });
    return own;
  }

  const Model& model_;
  std::map<StmtId, Facts> known_;
};

class PortFinder {
 public:
  PortFinder(const Model& model, const Component& component)
      : model_(model),
        component_(component),
        positions_(model.stmts.size(), component.implementation_position) {
    for (const TermPtr& event : events_of(component.frame)) {
      const Action& action = event->action;
      const Action& known = actions_.try_emplace({port_name(action), action.emits}, action).first->second;
      if (known == action) continue;
      model.sources.fail(event->position, fmt::format("{} and {} would share the port {}", known.text(),
                                                      action.text(), port_name(action)));
    }
  }

  std::vector<PortUse> find() {
    // A statement comes before its children in this order.
    std::vector<StmtId> statements = reachable_statements(model_, {model_.init, model_.step});
    std::ranges::sort(statements, std::greater());
    Simultaneity simultaneity(model_);
    std::vector<PortUse> uses;
    for (const StmtId id : statements) {
      const Stmt& stmt = model_.stmts[id];
      pass_down(id);
      if (is_event(model_, stmt, EventKind::input) || is_event(model_, stmt, EventKind::output))
        uses.push_back(use_at(id));
      if (!simultaneity.clashes(stmt)) continue;
      model_.sources.fail(
          component_.implementation_position,
          fmt::format("two machines of '{}' can emit in one step, and a frame needs its events in an "
                      "order; give each output a step of its own",
                      component_.path));
    }
    return uses;
  }

 private:
  /// Tells each child its transition, and each input the unknowns and assumptions that come before it.
  void pass_down(StmtId id) {
    Position position = positions_[index_of(id)];
    std::vector<StmtId> made;
    for (const StmtId child : model_.stmts[id].children) {
      const Stmt& stmt = model_.stmts[child];
      if (stmt.kind == StmtKind::fire) position = model_.transitions[TransitionId{stmt.id}].position;
      if (position != component_.implementation_position) positions_[index_of(child)] = position;
      if (stmt.kind == StmtKind::fresh || stmt.kind == StmtKind::assume) made.push_back(child);
      if (is_event(model_, stmt, EventKind::input) && model_.stmts[id].kind == StmtKind::sequence)
        made_before_[child] = made;
    }
  }

  StmtId unknown_behind(const PortUse& use, ExprId value) {
    const Expr& load = model_.exprs[value];
    const std::vector<StmtId>& made = made_before_[use.statement];
    const auto found = std::find_if(made.rbegin(), made.rend(), [&](StmtId id) {
      const Stmt& fresh = model_.stmts[id];
      return fresh.kind == StmtKind::fresh && load.op == Op::load && VarId{fresh.id} == load.variable &&
             (fresh.exprs.empty() ? none<ExprId> : fresh.exprs[0]) == load.operands[0];
    });
    if (found == made.rend())
      model_.sources.fail(use.position,
                          fmt::format("an environment cannot supply the values of '{}'", use.port));
    return *found;
  }

  PortUse use_at(StmtId id) {
    const Stmt& stmt = model_.stmts[id];
    const Event& event = model_.events[EventId{stmt.id}];
    PortUse use{.statement = id,
                .port = event.name,
                .emits = event.kind == EventKind::output,
                .position = positions_[index_of(id)]};
    if (const auto known = actions_.find({use.port, use.emits}); known != actions_.end())
      use.action = known->second;
    for (std::size_t i = 0; i < stmt.exprs.size(); ++i) {
      use.parameters.push_back(parameter_of(model_, stmt, i));
      if (!use.emits) use.unknowns.push_back(unknown_behind(use, stmt.exprs[i]));
    }
    if (use.unknowns.empty()) return use;
    const std::vector<StmtId>& made = made_before_[id];
    for (auto next = std::ranges::find(made, use.unknowns[0]); next != made.end(); ++next) {
      if (model_.stmts[*next].kind == StmtKind::assume) use.bounds.push_back(model_.stmts[*next].exprs[0]);
    }
    return use;
  }

  const Model& model_;
  const Component& component_;
  std::map<std::pair<std::string, bool>, Action> actions_;
  std::vector<Position> positions_;
  std::map<StmtId, std::vector<StmtId>> made_before_;
};

ImportOptions options_of(const Component& component, const ImportOptions& options) {
  return {.path = component.implementation,
          .defines = options.defines,
          .include_folders = options.include_folders,
          .outgrown = options.outgrown};
}

/// The frame's methods as functions of C.
std::vector<harness::Method> methods_of(const Component& component, const Sources& sources) {
  std::vector<harness::Method> methods;
  const Actions& alphabet = component.frame->alphabet;
  for (const TermPtr& event : events_of(component.frame)) {
    const Action& action = event->action;
    if (!alphabet.contains({action.method, !action.response, !action.emits}) ||
        alphabet.contains(action.inverse())) {
      sources.fail(event->position, fmt::format("{} is a function of C, so it needs a request one way and a "
                                                "response the other way",
                                                action.method));
    }
    if (action.response || std::ranges::count(methods, action.method, &harness::Method::name) > 0) continue;
    methods.push_back({action.method, port_name(action), !action.emits,
                       static_cast<std::uint32_t>(most_pending(*component.frame, action)), event->position});
  }
  return methods;
}

}  // namespace

std::string port_name(const Action& action) {
  std::string name = action.method;
  std::ranges::replace(name, '.', '_');
  return action.response ? name + "_return" : name;
}

Model import_implementation(const Component& component, const ImportOptions& options, Sources sources) {
  ImportOptions own = options_of(component, options);
  for (const Action& action : component.frame->alphabet) own.ports.push_back(port_name(action));
  for (const Literal& invariant : component.invariants) own.invariants.push_back(invariant.spelling);
  open_file(sources, own.path, component.implementation_position);
  if (language_for(own).name == "c") {
    const std::vector<harness::Method> methods = methods_of(component, sources);
    return harness::import_component(own, methods, std::move(sources));
  }
  if (language_for(own).composes) {
    sources.fail(component.implementation_position,
                 "an implementation is a model, not a protocol or an architecture");
  }
  return import_model(own, std::move(sources));
}

std::vector<PortUse> find_ports(const Model& implementation, const Component& component) {
  return PortFinder(implementation, component).find();
}

harness::Prototypes prototypes_of(const Component& component, const ImportOptions& options,
                                  const Sources& sources) {
  const ImportOptions own = options_of(component, options);
  if (own.path.empty() || language_for(own).name != "c") return {};
  return harness::prototypes_of(own, methods_of(component, sources), sources);
}

Signatures signatures_of(const Component& component, const ImportOptions& options, const Sources& sources) {
  Signatures signatures = component.signatures;
  if (!component.implementation.empty()) {
    Model model = import_implementation(component, options, sources);
    for (PortUse& use : find_ports(model, component)) {
      if (!use.action || component.signatures.contains(use.action->method)) continue;
      Signature& signature = signatures[use.action->method];
      (use.action->response ? signature.results : signature.arguments) = std::move(use.parameters);
    }
  }
  for (const TermPtr& event : events_of(component.frame)) {
    Position& position = signatures[event->action.method].position;
    if (position.file == none<FileId>) position = event->position;
  }
  return signatures;
}

}  // namespace trawl::protocol
