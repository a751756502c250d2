#include "coordinator/import/promela/automaton.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace trawl::promela {
namespace {

using Kind = Vertex::Kind;
using Vertices = std::vector<VertexId>;

/// Options are copied to each control point that offers them; this bounds the copies in one body.
constexpr std::size_t max_offers = 4'000'000;

class AutomatonBuilder {
 public:
  AutomatonBuilder(const Program& program, const Process& process, const ChannelFlow& flow,
                   const Sources& sources)
      : program_(&program),
        process_(&process),
        flow_(&flow),
        sources_(&sources),
        graph_(flow_graph(program, process, sources)) {
    for (const VertexId id : graph_.vertices.ids()) {
      notes_.add({.landing = {none<VertexId>, none<VertexId>}});
      if (at(id).kind == Kind::action) step_of(id);
    }
  }

  Automaton build(bool watched) {
    pass_on_marks();
    const VertexId entry = landing(graph_.entry, false);
    reach(entry).rests = true;
    for (std::size_t i = 0; i < reached_.size(); ++i) explore(reached_[i], watched);
    number_points();
    result_.entry = notes_[entry].point;
    return std::move(result_);
  }

 private:
  struct Note {
    std::array<VertexId, 2> landing;
    StepId step = none<StepId>;
    bool reached = false;
    bool rests = false;
    int ways_in = 0;
    std::vector<Vertices> tiers;
    std::uint32_t point = 0;
  };
  struct Edge {
    VertexId target;
    bool goes_on;
  };

  Vertex& at(VertexId id) { return graph_.vertices[id]; }

  Note& reach(VertexId id) {
    if (!std::exchange(notes_[id].reached, true)) reached_.push_back(id);
    return notes_[id];
  }

  /// Where control stops after it passes free jumps and links. Within a turn it stops before the turn ends.
  VertexId landing(VertexId from, bool in_turn) {
    Vertices passed;
    VertexId here = from;
    while (notes_[here].landing[in_turn] == none<VertexId>) {
      const Vertex& vertex = at(here);
      passed.push_back(here);
      if (passed.size() > notes_.size()) sources_->fail(at(from).position, "these jumps go round for ever");
      if (vertex.kind == Kind::unless) {
        here = vertex.options[0];
      } else if ((vertex.kind == Kind::jump || vertex.kind == Kind::link) &&
                 (!in_turn || at(vertex.next).goes_on)) {
        here = vertex.next;
      } else {
        notes_[here].landing[in_turn] = here;
      }
    }
    for (const VertexId each : passed) notes_[each].landing[in_turn] = notes_[here].landing[in_turn];
    return notes_[here].landing[in_turn];
  }

  Edge edge(VertexId id) {
    const Vertex& vertex = at(id);
    if (vertex.kind == Kind::d_step) return edge(vertex.next);
    if (vertex.d_step == none<VertexId> || vertex.kind == Kind::exit) {
      return {landing(vertex.next, vertex.goes_on), vertex.goes_on};
    }
    const VertexId inside = landing(vertex.next, false);
    return at(inside).kind == Kind::exit ? edge(inside) : Edge{inside, true};
  }

  /// An option that starts with a `do` or an `unless` starts with what is in it.
  VertexId opening(VertexId option) {
    while (at(option).kind == Kind::link || at(option).kind == Kind::unless) {
      option = at(option).kind == Kind::link ? at(option).next : at(option).options[0];
    }
    return option;
  }

  void collect_offers(VertexId id, bool opens_d_steps, Vertices& out) {
    if (at(id).kind == Kind::choice || (at(id).kind == Kind::d_step && opens_d_steps)) {
      for (const VertexId option : at(id).options) collect_offers(opening(option), opens_d_steps, out);
    } else {
      if (++offers_ > max_offers) sources_->fail(process_->position, "this body has too many nested options");
      out.push_back(id);
    }
  }

  Vertices offers(VertexId id, bool opens_d_steps = true) {
    Vertices out;
    collect_offers(id, opens_d_steps, out);
    return out;
  }

  /// In Spin, a mark on the first statement of an option also falls on the point after that statement.
  void pass_on_marks() {
    for (const VertexId id : graph_.vertices.ids()) {
      if (at(id).kind != Kind::choice || at(id).d_step != none<VertexId>) continue;
      for (const VertexId option : at(id).options) {
        const Marks marks = at(opening(option)).marks;
        if (!marks.any()) continue;
        for (const VertexId offer : offers(opening(option), false)) {
          at(offer).marks.add(marks);
          if (truth(offer) != false) at(edge(offer).target).marks.add(marks);
        }
      }
    }
    for (const VertexId id : graph_.vertices.ids()) {
      if (at(id).kind == Kind::link && at(id).marks.end) at(edge(id).target).marks.end = true;
    }
  }

  /// Whether the vertex can run, if that is the same in every state.
  std::optional<bool> truth(VertexId id) {
    if (at(id).kind == Kind::end) return std::nullopt;
    if (at(id).statement == none<StatementId>) return true;
    const Statement& statement = (*program_)[at(id).statement];
    if (statement.kind == Statement::Kind::send || statement.kind == Statement::Kind::receive ||
        statement.kind == Statement::Kind::foreign)
      return std::nullopt;
    if (statement.kind != Statement::Kind::condition) return true;
    const Expression& condition = (*program_)[statement.subject];
    return condition.kind == Expression::Kind::constant ? std::optional(condition.value != 0) : std::nullopt;
  }

  bool yields(VertexId id) {
    const Vertex& vertex = at(id);
    return vertex.statement != none<StatementId> &&
           (*program_)[vertex.statement].kind == Statement::Kind::otherwise &&
           (vertex.d_step == none<VertexId> || at(vertex.d_step).options[0] == id);
  }

  std::vector<Vertices> tiers(VertexId id) {
    std::vector<Vertices> result{offers(id)};
    if (at(id).d_step != none<VertexId>) return result;
    std::set<std::uint32_t> seen;
    for (const VertexId offer : Vertices(result[0])) {
      if (at(offer).kind == Kind::link) continue;
      for (auto e = at(offer).escape; e != UINT32_MAX && seen.insert(e).second; e = graph_.escapes[e].outer) {
        result.push_back(offers(landing(graph_.escapes[e].entry, at(offer).goes_on)));
      }
    }
    std::ranges::reverse(result);
    return result;
  }

  void explore(VertexId id, bool watched) {
    Note& note = notes_[id];
    note.tiers = tiers(id);
    bool blocks = true;
    for (Vertices& tier : note.tiers) {
      std::erase_if(tier, [&](VertexId offer) { return truth(offer) == false; });
      int yielding = 0;
      for (const VertexId offer : tier) {
        blocks &= truth(offer) != true;
        if (yields(offer) && ++yielding > 1)
          sources_->fail(at(offer).position, "a choice can have only one 'else'");
        if (at(offer).kind != Kind::end) follow(offer);
      }
    }
    const bool interrupted = program_->has_priorities || process_->provided != none<ExpressionId>;
    if (at(id).d_step == none<VertexId>) note.rests |= blocks || interrupted || watched;
  }

  void follow(VertexId offer) {
    const auto [target, goes_on] = edge(offer);
    Note& next = reach(target);
    const bool hands_over =
        at(offer).d_step == none<VertexId> && flow_->may_meet(at(offer).statement, Statement::Kind::send);
    next.rests |= !goes_on || hands_over;
    // A receive runs as part of each send that it can meet.
    if (goes_on) next.ways_in += flow_->may_meet(at(offer).statement, Statement::Kind::receive) ? 2 : 1;
  }

  StepId step_of(VertexId id) {
    if (notes_[id].step != none<StepId>) return notes_[id].step;
    const Vertex& vertex = at(id);
    return notes_[id].step = result_.steps.add({.statement = vertex.statement,
                                                .dies = vertex.kind == Kind::end,
                                                .yields = yields(id),
                                                .d_step = vertex.d_step,
                                                .position = vertex.position});
  }

  void number_points() {
    std::ranges::sort(reached_, {},
                      [&](VertexId id) { return std::pair(!notes_[id].rests, at(id).position); });
    for (std::size_t i = 0; i < reached_.size(); ++i) notes_[reached_[i]].point = i + 1;
    result_.resting = 1 + std::ranges::count_if(reached_, [&](VertexId id) { return notes_[id].rests; });
    result_.points.resize(1);
    for (const VertexId id : reached_) result_.points.push_back(point(id));
    for (const auto& [label, vertex] : graph_.labels) {
      const std::uint32_t index = notes_[vertex].point;
      if (index == 0) continue;
      result_.labels[label] = index;
      if (result_.points[index].label.empty()) result_.points[index].label = program_->labels[label].name;
    }
  }

  Point point(VertexId id) {
    const Note& note = notes_[id];
    const bool in_d_step = at(id).d_step != none<VertexId>;
    Point result{.marks = in_d_step ? Marks{} : at(id).marks,
                 .is_end = at(id).kind == Kind::end,
                 .in_d_step = in_d_step,
                 .shared = note.ways_in + static_cast<int>(note.rests) > 1,
                 .number = at(id).number,
                 .position = at(id).position};
    for (const Vertices& tier : note.tiers) {
      result.tiers.emplace_back();
      for (const VertexId offer : tier) {
        result.tiers.back().push_back(step_of(offer));
        Step& step = result_.steps[result.tiers.back().back()];
        if (step.source != 0) continue;
        step.source = note.point;
        if (step.dies) continue;
        step.goes_on = edge(offer).goes_on;
        step.target = notes_[edge(offer).target].point;
      }
    }
    return result;
  }

  const Program* program_;
  const Process* process_;
  const ChannelFlow* flow_;
  const Sources* sources_;
  FlowGraph graph_;
  Table<VertexId, Note> notes_;
  Vertices reached_;
  std::size_t offers_ = 0;
  Automaton result_;
};

}  // namespace

std::vector<StepId> Point::steps() const {
  std::vector<StepId> all;
  for (const std::vector<StepId>& tier : tiers) all.insert(all.end(), tier.begin(), tier.end());
  return all;
}

bool Automaton::can_end() const { return std::ranges::any_of(steps, &Step::dies); }

bool watches_locations(const Program& program) {
  const auto watches = [](const Expression& part) {
    return part.kind == Expression::Kind::at_label || part.kind == Expression::Kind::location_number ||
           part.kind == Expression::Kind::no_progress;
  };
  for (const ProcessId id : program.processes.ids()) {
    if (program[id].kind == Process::Kind::proctype && program.reads(id, watches)) return true;
  }
  return false;
}

Table<ProcessId, Automaton> automata(const Program& program, const ChannelFlow& flow,
                                     const Sources& sources) {
  const bool watched = watches_locations(program);
  Table<ProcessId, Automaton> all;
  for (const Process& process : program.processes) {
    all.add(AutomatonBuilder(program, process, flow, sources).build(watched));
  }
  return all;
}

}  // namespace trawl::promela
