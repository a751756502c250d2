#include "coordinator/import/c/emitter.hpp"

#include <utility>

namespace trawl::c {

Flow Emitter::take() {
  cursor_ = {};
  return std::exchange(flow_, {});
}

std::uint32_t Emitter::node() {
  flow_.nodes.emplace_back();
  return flow_.nodes.size() - 1;
}

void Emitter::describe(std::string label, Position position, FrameId frame) {
  description_ = {.label = std::move(label), .position = position, .frame = frame};
}

bool Emitter::idle() const {
  const Flow::Edge& edge = cursor_.edge;
  return cursor_.effects.empty() && !edge.shared && edge.nesting == 0 && edge.forgets.empty() &&
         !edge.foreign;
}

void Emitter::emit(StmtId effect) {
  if (!build_.is_skip(effect)) cursor_.effects.push_back(effect);
}

void Emitter::touch() {
  if (cursor_.edge.shared) finish();
  cursor_.edge.shared = true;
}

void Emitter::jump(std::uint32_t target, bool quiet) {
  Flow::Edge edge = std::move(cursor_.edge);
  edge.to = target;
  edge.effect = build_.sequence(cursor_.effects);
  edge.label = description_.label;
  edge.position = description_.position;
  edge.frame = description_.frame;
  edge.quiet = quiet;
  flow_.nodes[cursor_.node].edges.push_back(std::move(edge));
  resume(node());
}

void Emitter::finish(bool quiet) {
  // `jump` goes on at the node that it makes.
  if (!quiet || !idle()) jump(flow_.nodes.size(), quiet);
}

void Emitter::enter(std::uint32_t target) {
  jump(target);
  resume(target);
}

std::uint32_t Emitter::junction() {
  finish(true);
  const std::uint32_t here = cursor_.node;
  resume(node());
  return here;
}

Flow::Edge& Emitter::add_way(std::uint32_t from, std::uint32_t to, ExprId guard, bool quiet) {
  Flow::Edge& way = flow_.nodes[from].edges.emplace_back(description_);
  way.to = to;
  way.guard = guard;
  way.effect = build_.skip();
  way.quiet = quiet;
  return way;
}

void Emitter::fork(ExprId condition, std::uint32_t yes, std::uint32_t no, bool quiet) {
  const bool free = condition == none<ExprId>;
  if (!free) condition = build_.convert(condition, Sort::boolean);
  if (const auto known = free ? std::nullopt : build_.constant_value(condition))
    return jump(*known != 0 ? yes : no);
  const std::uint32_t from = junction();
  add_way(from, yes, condition, quiet);
  Flow::Edge& other = add_way(from, no, free ? condition : build_.negation(condition), quiet);
  other.label = "!(" + other.label + ')';
  other.truth = false;
}

Emitter::Cursor Emitter::suspend() { return std::exchange(cursor_, {node()}); }

Emitter::Cursor Emitter::restore(Cursor earlier) { return std::exchange(cursor_, std::move(earlier)); }

}  // namespace trawl::c
