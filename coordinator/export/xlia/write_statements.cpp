#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/model/walk.hpp"
#include "coordinator/export/xlia/writer.hpp"

namespace trawl::xlia {
namespace {

/// Deeper statements move to routines, which keeps the text within the reader's limit on nesting.
constexpr std::uint32_t deepest_inline = 40;

std::string routine_text(const std::string& name, const std::string& body) {
  return fmt::format("routine {}() {{\n{}}}\n", name, body);
}

}  // namespace

Writer::Loop& Writer::loop_of(std::uint32_t cycle) {
  const auto [entry, added] = loops_.try_emplace(cycle);
  if (added) entry->second = {.next = helper("next", "int"), .routine = unique("go_on")};
  return entry->second;
}

const std::string& Writer::stopped() {
  if (stopped_.empty()) stopped_ = helper("stopped", "bool");
  return stopped_;
}

std::string Writer::part(StmtId id, std::uint32_t cycle) {
  const std::uint32_t at = index_of(id);
  const bool moves_out = model_->stmts[id].children.size() > 1 && !outline_.stays_inline[at] &&
                         (outline_.uses[at] > 1 || depth_ >= deepest_inline);
  std::string text;
  if (!moves_out) {
    ++depth_;
    text = statement(id);
    --depth_;
  } else {
    const auto [entry, added] = shared_.try_emplace(id);
    if (added) {
      entry->second = unique("part");
      pending_.push_back(id);
    }
    text = entry->second + "();\n";
  }
  const std::uint32_t own = outline_.components.of[at];
  if (outline_.components.on_cycle(at) && own != cycle) text += loop_of(own).routine + "();\n";
  return text;
}

std::string Writer::statement(StmtId id) {
  const Stmt& stmt = model_->stmts[id];
  const std::uint32_t cycle = outline_.components.of[index_of(id)];
  spend(1);
  switch (stmt.kind) {
    case StmtKind::sequence:
    case StmtKind::append:
    case StmtKind::take: return sequence(stmt.children, cycle);
    case StmtKind::choice:
      return stmt.children.empty() ? "guard false;\n" : block(model_->links.empty() ? "|i|" : "|/\\|", id);
    case StmtKind::or_else: return block("|or#else|", id);
    case StmtKind::prefer: return block("|>|", id);
    case StmtKind::meet: return block(stmt.id == 0 ? "|i|" : "|,|", id);
    case StmtKind::together:
      if (outline_.may_stop[index_of(id)]) lacks("a step that ends early inside a synchronous composition");
      return block(stmt.id == 0 ? "|and|" : "|,|", id);
    case StmtKind::branch: {
      const std::string condition = expression(stmt.exprs[0]);
      const std::string then = part(stmt.children[0], cycle);
      const std::string otherwise = part(stmt.children[1], cycle);
      return fmt::format("if ({}) {{\n{}{}}}\n", condition, then,
                         otherwise.empty() ? "" : "} else {\n" + otherwise);
    }
    case StmtKind::select: {
      std::map<std::int64_t, StmtId> bodies;
      for (std::size_t i = 0; i < stmt.keys.size(); ++i) bodies[stmt.keys[i]] = stmt.children[i];
      const std::string value = operand(stmt.exprs[0]);
      return cases(value, bodies, part(stmt.children.back(), cycle), cycle);
    }
    case StmtKind::probe: return probe(stmt, cycle);
    case StmtKind::call:
    case StmtKind::run: return invocation(id);
    default: return effect(stmt);
  }
}

std::string Writer::sequence(const std::vector<StmtId>& parts, std::uint32_t cycle) {
  std::string text;
  bool may_have_stopped = false;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::string own;
    if (const std::size_t length = input_length(parts, i); length > 0) {
      const Stmt& observe = model_->stmts[parts[i + length - 1]];
      own = fmt::format("input {}{};\n", port(observe), arguments(observe.exprs));
      for (const std::size_t last = i + length - 1; i < last; ++i) {
        const Stmt& stmt = model_->stmts[parts[i]];
        own += stmt.kind == StmtKind::fresh ? range_guard(stmt) : effect(stmt);
      }
    } else {
      own = part(parts[i], cycle);
    }
    text += may_have_stopped && !own.empty() ? fmt::format("if (!{}) {{\n{}}}\n", stopped(), own) : own;
    may_have_stopped |= outline_.may_stop[index_of(parts[i])];
  }
  return text;
}

// An input is a new unknown for each of its values, assumptions on these, and its event.
std::size_t Writer::input_length(const std::vector<StmtId>& parts, std::size_t first) const {
  std::vector<VarId> unknowns;
  const auto variable_of = [&](ExprId id) {
    return model_->exprs[id].op == Op::load ? model_->exprs[id].variable : none<VarId>;
  };
  for (std::size_t i = first; i < parts.size(); ++i) {
    const Stmt& stmt = model_->stmts[parts[i]];
    if (stmt.kind == StmtKind::observe) {
      const bool matches = model_->events[EventId{stmt.id}].kind == EventKind::input &&
                           std::ranges::equal(stmt.exprs, unknowns, {}, variable_of);
      return matches ? i - first + 1 : 0;
    }
    const auto is_known = [&](ExprId id) {
      return variable_of(id) == none<VarId> || std::ranges::count(unknowns, variable_of(id)) > 0;
    };
    if (stmt.kind == StmtKind::fresh && stmt.exprs.empty() &&
        std::ranges::count(unknowns, VarId{stmt.id}) == 0) {
      unknowns.push_back(VarId{stmt.id});
    } else if (stmt.kind != StmtKind::assume || unknowns.empty() ||
               !std::ranges::all_of(reachable_expressions(*model_, stmt.exprs), is_known)) {
      break;
    }
  }
  return 0;
}

std::string Writer::block(std::string_view op, StmtId id) {
  std::string text = fmt::format("{{ {}\n", op);
  for (const StmtId child : model_->stmts[id].children) {
    const std::string own = part(child, outline_.components.of[index_of(id)]);
    text += std::ranges::count(own, '\n') == 1 ? own : "{\n" + own + "}\n";
  }
  return text + "}\n";
}

std::string Writer::cases(const std::string& value, const std::map<std::int64_t, StmtId>& bodies,
                          const std::string& otherwise, std::uint32_t cycle) {
  // A long list goes on in an `else`, within the reader's limit on the cases of one `if`.
  constexpr std::size_t longest_list = 500;
  std::string text;
  std::string closing;
  std::size_t count = 0;
  for (const auto& [key, body] : bodies) {
    const bool starts_list = count++ % longest_list == 0;
    if (starts_list) closing += "}\n";
    if (starts_list && !text.empty()) text += "} else {\n";
    text += fmt::format("{} ({} == {}) {{\n", starts_list ? "if" : "} elseif", value, key);
    text += part(body, cycle);
  }
  return text + (otherwise.empty() || text.empty() ? "" : "} else {\n") + otherwise + closing;
}

std::string Writer::invocation(StmtId id) {
  const Stmt& stmt = model_->stmts[id];
  if (stmt.kind == StmtKind::run && drawn_.contains(MachineId{stmt.id}))
    return fmt::format("run {};\n", drawn_[MachineId{stmt.id}]);
  if (outline_.components.on_cycle(index_of(id))) {
    Loop& loop = loop_of(outline_.components.of[index_of(id)]);
    const auto same = [&](StmtId other) {
      return model_->stmts[other].kind == stmt.kind && model_->stmts[other].id == stmt.id;
    };
    const std::size_t entry = std::ranges::find_if(loop.entries, same) - loop.entries.begin();
    if (entry == loop.entries.size()) {
      loop.entries.push_back(id);
      pending_.push_back(id);
    }
    return fmt::format("{} = {};\n", loop.next, entry + 1);
  }
  const auto [entry, added] = invoked_.try_emplace({stmt.kind, stmt.id});
  if (added) {
    entry->second = unique(stmt.kind == StmtKind::run ? "run_" + model_->machines[MachineId{stmt.id}].name
                                                      : model_->routines[RoutineId{stmt.id}].name);
    pending_.push_back(id);
  }
  return entry->second + "();\n";
}

std::string Writer::invoked(const Stmt& stmt, std::uint32_t cycle) {
  if (stmt.kind == StmtKind::call) return part(model_->routines[RoutineId{stmt.id}].body, cycle);
  const Machine& machine = model_->machines[MachineId{stmt.id}];
  std::map<std::int64_t, StmtId> bodies;
  for (std::size_t i = 0; i < machine.locations.size(); ++i) {
    const Stmt& moves = model_->stmts[machine.locations[i].moves];
    if (moves.kind != StmtKind::choice || !moves.children.empty())
      bodies[static_cast<std::int64_t>(i)] = machine.locations[i].moves;
  }
  return cases(variable(machine.control), bodies, "guard false;\n", cycle);
}

// The routines that the text so far calls, and those that they call.
std::string Writer::called_routines() {
  std::string text;
  while (!pending_.empty()) {
    const StmtId id = pending_.front();
    pending_.pop_front();
    const Stmt& stmt = model_->stmts[id];
    const std::uint32_t cycle = outline_.components.of[index_of(id)];
    if (stmt.kind != StmtKind::call && stmt.kind != StmtKind::run) {
      text += routine_text(shared_[id], statement(id));
    } else if (!outline_.components.on_cycle(index_of(id))) {
      text += routine_text(invoked_[{stmt.kind, stmt.id}], invoked(stmt, cycle));
    } else {
      const std::string body = invoked(stmt, cycle);
      Loop& loop = loop_of(cycle);
      const auto entry = std::ranges::find(loop.entries, id) - loop.entries.begin();
      loop.body += fmt::format("if ({0} == {1}) {{\n{0} = 0;\n{2}}}\n", loop.next, entry + 1, body);
    }
  }
  return text;
}

// Passes, to no effect, for the values with which `attempt` has no outcome.
std::string Writer::unless(const std::string& attempt) {
  return fmt::format("{0} = false;\n{{ |>|\n{{\n{1}{0} = true;\n}}\n{{ }}\n}}\nguard !{0};\n",
                     helper("possible", "bool"), attempt);
}

std::string Writer::probe(const Stmt& stmt, std::uint32_t cycle) {
  if (outline_.symbolic) lacks("a test of whether a statement could run, in a model with unknowns");
  const std::string blocked = helper("blocked", "bool");
  const std::string attempt = unless(part(stmt.children[0]));
  const std::string then = part(stmt.children[1], cycle);
  return fmt::format(
      "{{ |or#else|\n{{\n{1}{0} = true;\n}}\n{0} = false;\n}}\nif ({0}) {{\n{2}}} else {{\n{3}}}\n", blocked,
      attempt, part(stmt.children[2], cycle), then);
}

}  // namespace trawl::xlia
