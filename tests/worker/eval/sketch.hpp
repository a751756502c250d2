#pragma once

#include <string>
#include <vector>

#include "common/model/builder.hpp"
#include "common/term/print.hpp"
#include "worker/eval/evaluating_stepper.hpp"
#include "worker/eval/evaluator.hpp"

namespace trawl {

using Lines = std::vector<std::string>;

/// A small model under construction, with short names for what tests write often.
struct Sketch {
  Model model;
  Builder b{model};

  VarId variable(std::string name, Range range = {}, Sort sort = Sort::integer, Role role = Role::data) {
    return model.variables.add({.name = std::move(name), .sort = sort, .range = range, .role = role});
  }
  VarId array(std::string name, std::uint32_t cells, Range range = {}) {
    return model.variables.add({.name = std::move(name), .range = range, .dimensions = {cells}});
  }
  SiteId site(std::string message) { return b.site(SiteKind::assertion, std::move(message)); }

  ExprId is(VarId id, Op op, std::int64_t value) { return b.binary(op, b.load(id), b.constant(value)); }
  StmtId when(VarId id, Op op, std::int64_t value) { return b.assume(is(id, op, value)); }
  StmtId set(VarId id, std::int64_t value) { return b.assign(id, b.constant(value)); }
  StmtId bump(VarId id) { return b.assign(id, is(id, Op::add, 1)); }
  StmtId seq(const std::vector<StmtId>& children) { return b.sequence(children); }
  /// A failure that the Builder cannot fold away.
  StmtId refuse() { return b.add({.kind = StmtKind::assume, .exprs = {b.boolean(false)}}); }
  StmtId stop() { return b.add({.kind = StmtKind::stop}); }
  StmtId fire(std::string label) { return b.fire(model.transitions.add({.label = std::move(label)})); }
  StmtId together(std::uint32_t lenient, std::vector<StmtId> children) {
    return b.add({.kind = StmtKind::together, .id = lenient, .children = std::move(children)});
  }
  StmtId meet(std::uint32_t parallel, std::vector<StmtId> children) {
    return b.add({.kind = StmtKind::meet, .id = parallel, .children = std::move(children)});
  }
  LinkId link(Link::Kind kind = Link::Kind::pair, std::uint32_t receivers = 1) {
    return model.links.add({"link", kind, receivers});
  }
  StmtId offer(LinkId link, ExprId value) {
    return b.add({.kind = StmtKind::offer, .id = index_of(link), .exprs = {value}});
  }
  StmtId offer(LinkId link, std::int64_t value) { return offer(link, b.constant(value)); }
  StmtId accept(LinkId link, VarId id) {
    return b.add({.kind = StmtKind::accept, .id = index_of(link), .keys = {index_of(id)}});
  }
  /// A call of the routine whose body `make` builds from that call.
  template <class Make>
  StmtId loop(Make make) {
    const RoutineId routine = b.routine("loop");
    const StmtId call = b.call(routine);
    const StmtId body = make(call);
    model.routines[routine].body = body;
    return call;
  }

  /// Each outcome of `statement` from zero: its cells that are not zero, its path, and its notable log
  /// entries. A stepper must give the same children and findings.
  Lines outcomes(StmtId statement);

  /// The counters of a stepper that runs `statement`, and the sites of its findings.
  std::pair<Counters, std::vector<SiteId>> search(StmtId statement);
};

/// The nodes in the children of an expansion.
std::vector<std::vector<Word>> nodes_of(const Model& model, const Expansion& expansion);

}  // namespace trawl
