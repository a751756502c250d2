#pragma once

#include <memory>

#include "worker/eval/interpreter.hpp"
#include "worker/eval/node_codec.hpp"

namespace trawl {

/// The parts of an evaluator, wired together.
struct Engine {
  Engine(const Model& source, Merge merge, bool recording)
      : model(source),
        map(source),
        analysis(source),
        solver(source, terms),
        store(source, map, terms, solver, recording),
        expressions(source, map, terms, store),
        codec(make_concrete_codec(source, map, terms)),
        interpreter(source, map, analysis, terms, store, expressions, codec != nullptr) {
    if (!codec) codec = make_symbolic_codec(source, map, analysis, terms, solver, merge);
  }

  /// Whether `note` is a finding that the path in the store really has.
  bool is_reported(const Note& note) {
    return note.kind == LogEntry::Kind::finding && store.feasible(note.value) == Answer::yes;
  }

  /// Where it is a deadlock that the context in the store has no outcome.
  Value must_move() {
    return model.valid_end == none<ExprId> ? Value::boolean(true)
                                           : terms.negation(expressions.holds(model.valid_end));
  }

  /// Whether some values of the context in the store are a deadlock. Its outcomes have `conditions`, with
  /// their own unknowns from `first_fresh` on.
  bool can_be_stuck(std::span<const Value> conditions, std::uint32_t first_fresh) {
    const Value guard = must_move();
    if (guard.is_false() || conditions.empty()) return store.feasible(guard) == Answer::yes;
    return store.counted(solver.avoidable(store.path, guard, conditions, first_fresh)) == Answer::yes;
  }

  const Model& model;
  CellMap map;
  Analysis analysis;
  Terms terms;
  Solver solver;
  Store store;
  Expressions expressions;
  std::unique_ptr<NodeCodec> codec;
  Interpreter interpreter;
};

}  // namespace trawl
