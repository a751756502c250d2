#include "coordinator/import/promela/flow_graph.hpp"

#include <algorithm>
#include <utility>

namespace trawl::promela {
namespace {

using Kind = Vertex::Kind;

/// A piece of graph. What follows it becomes the `next` of `last`.
struct Piece {
  VertexId first = none<VertexId>;
  VertexId last = none<VertexId>;
};

class GraphBuilder {
 public:
  GraphBuilder(const Program& program, const Process& process, const Sources& sources)
      : program_(&program), process_(&process), sources_(&sources) {}

  FlowGraph build() {
    Piece body = sequence(process_->body);
    const VertexId end = add(Kind::end, process_->end);
    append(body, {end, end});
    graph_.entry = body.first;
    for (const auto& [jump, label] : gotos_) at(jump).next = graph_.labels.at(label);
    for (Vertex& vertex : graph_.vertices) {
      if (vertex.kind != Kind::jump) continue;
      const Vertex& target = at(vertex.next);
      if (target.d_step != vertex.d_step)
        sources_->fail(vertex.position, "a jump cannot enter or leave a d_step");
      vertex.goes_on = vertex.in_atomic && target.in_atomic;
    }
    return std::move(graph_);
  }

 private:
  Vertex& at(VertexId id) { return graph_.vertices[id]; }

  VertexId add(Kind kind, Position position, StatementId statement = none<StatementId>) {
    return graph_.vertices.add({.kind = kind,
                                .statement = statement,
                                .in_atomic = in_atomic_,
                                .goes_on = in_atomic_,
                                .d_step = d_step_,
                                .escape = escape_,
                                .number = kind == Kind::exit ? 0 : ++count_,
                                .position = position});
  }

  void connect(VertexId from, VertexId to) {
    if (at(from).kind != Kind::jump) at(from).next = to;
  }

  void append(Piece& piece, Piece more) {
    if (piece.first == none<VertexId>) {
      piece.first = more.first;
    } else {
      connect(piece.last, more.first);
    }
    piece.last = more.last;
  }

  void label(VertexId vertex, LabelId label) {
    graph_.labels[label] = vertex;
    at(vertex).marks.add(Marks::of(program_->labels[label].name));
  }

  /// Within an option, Spin drops a `skip` that follows a `skip` or a print, unless it is last.
  Piece sequence(const Sequence& statements, bool drops_skips = false) {
    Piece piece;
    bool after_idle = false;
    for (const StatementId id : statements) {
      const Statement& statement = (*program_)[id];
      const bool skips = statement.kind == Statement::Kind::condition && statement.written &&
                         (*program_)[statement.subject].kind == Expression::Kind::constant &&
                         (*program_)[statement.subject].value == 1;
      const bool idle = statement.labels.empty() && (skips || statement.kind == Statement::Kind::print);
      if (drops_skips && after_idle && idle && skips && id != statements.back()) {
        ++count_;
      } else {
        append(piece, labelled(id));
      }
      after_idle = idle;
    }
    return piece;
  }

  Piece labelled(StatementId id) {
    const Statement& statement = (*program_)[id];
    if (statement.kind == Statement::Kind::jump || statement.kind == Statement::Kind::leave) return jump(id);
    const Piece piece = unlabelled(id);
    const VertexId marked = statement.kind == Statement::Kind::loop ? at(piece.first).next : piece.first;
    for (const LabelId each : statement.labels) label(marked, each);
    return piece;
  }

  Piece unlabelled(StatementId id) {
    const Statement& statement = (*program_)[id];
    switch (statement.kind) {
      case Statement::Kind::selection:
      case Statement::Kind::loop: return options(statement);
      case Statement::Kind::block:
      case Statement::Kind::atomic: return braces(statement);
      case Statement::Kind::d_step: return d_step_ == none<VertexId> ? d_step(statement) : braces(statement);
      case Statement::Kind::unless: return unless(statement);
      default: {
        const VertexId action = add(Kind::action, statement.position, id);
        return {action, action};
      }
    }
  }

  /// A label that the search must see needs a control point, and so a skip before the jump.
  Piece jump(StatementId id) {
    const Statement& statement = (*program_)[id];
    // A jump with no text belongs to the control flow of C, and traces leave it out.
    const VertexId vertex =
        add(Kind::jump, statement.position, statement.text.empty() ? none<StatementId> : id);
    if (statement.kind == Statement::Kind::jump) {
      gotos_.emplace_back(vertex, statement.label);
    } else if (breaks_.empty()) {
      sources_->fail(statement.position, "this 'break' is in no loop");
    } else {
      breaks_.back().push_back(vertex);
    }
    const auto marks = [&](LabelId each) { return Marks::of(program_->labels[each].name).any(); };
    const auto referenced = [&](LabelId each) { return program_->labels[each].referenced; };
    const bool watched = std::ranges::any_of(statement.labels, referenced);
    VertexId first = vertex;
    if (watched || std::ranges::any_of(statement.labels, marks)) {
      first = add(Kind::action, statement.position);
      at(first).next = vertex;
    }
    for (const LabelId each : statement.labels) {
      label(watched || marks(each) || each == statement.labels.front() ? first : vertex, each);
    }
    return {first, vertex};
  }

  Piece options(const Statement& statement) {
    const bool loops = statement.kind == Statement::Kind::loop;
    if (loops) breaks_.emplace_back();
    std::vector<Piece> pieces;
    pieces.reserve(statement.parts.size());
    for (const Sequence& option : statement.parts) {
      pieces.push_back(sequence(option, statement.written && process_->kind != Process::Kind::claim));
    }
    std::ranges::stable_partition(pieces, [&](Piece piece) {
      const StatementId first = at(piece.first).statement;
      return first == none<StatementId> || (*program_)[first].kind != Statement::Kind::otherwise;
    });
    const VertexId choice = add(Kind::choice, statement.position);
    const VertexId join = add(Kind::link, statement.position);
    for (const Piece piece : pieces) {
      at(choice).options.push_back(piece.first);
      connect(piece.last, join);
    }
    if (!loops) return {choice, join};

    at(join).next = choice;
    const VertexId after = add(Kind::link, statement.position);
    for (const VertexId leave : breaks_.back()) at(leave).next = after;
    breaks_.pop_back();
    return {join, after};
  }

  Piece braces(const Statement& statement) {
    const bool outermost = statement.kind == Statement::Kind::atomic && !in_atomic_;
    in_atomic_ |= outermost;
    const Piece body = sequence(statement.parts[0]);
    if (outermost) {
      in_atomic_ = at(body.last).goes_on = false;
      if (at(body.last).kind == Kind::exit) at(at(body.last).d_step).goes_on = false;
    }
    const VertexId entry = add(Kind::choice, statement.position);
    at(entry).options = {body.first};
    return {entry, body.last};
  }

  Piece d_step(const Statement& statement) {
    const VertexId entry = add(Kind::d_step, statement.position);
    --count_;
    d_step_ = entry;
    Piece body = sequence(statement.parts[0]);
    const VertexId exit = add(Kind::exit, statement.position);
    d_step_ = none<VertexId>;
    append(body, {exit, exit});
    at(entry).options = {body.first};
    at(entry).next = exit;
    at(entry).number = ++count_;
    return {entry, exit};
  }

  Piece unless(const Statement& statement) {
    if (d_step_ != none<VertexId>)
      sources_->fail(statement.position, "'unless' cannot be used inside a d_step");
    const std::uint32_t outer = std::exchange(escape_, graph_.escapes.size());
    graph_.escapes.push_back({.outer = outer});
    const Piece body = sequence(statement.parts[0]);
    const std::uint32_t own = std::exchange(escape_, outer);
    const Piece escape = sequence(statement.parts[1]);
    graph_.escapes[own].entry = escape.first;

    const VertexId entry = add(Kind::unless, statement.position);
    const VertexId join = add(Kind::link, statement.position);
    at(entry).options = {body.first};
    connect(body.last, join);
    connect(escape.last, join);
    return {entry, join};
  }

  const Program* program_;
  const Process* process_;
  const Sources* sources_;
  FlowGraph graph_;
  std::uint32_t count_ = 0;
  bool in_atomic_ = false;
  VertexId d_step_ = none<VertexId>;
  std::uint32_t escape_ = UINT32_MAX;
  std::vector<std::vector<VertexId>> breaks_;
  std::vector<std::pair<VertexId, LabelId>> gotos_;
};

}  // namespace

Marks Marks::of(std::string_view label) {
  return {label.starts_with("end"), label.starts_with("accept"), label.starts_with("progress")};
}

FlowGraph flow_graph(const Program& program, const Process& process, const Sources& sources) {
  return GraphBuilder(program, process, sources).build();
}

}  // namespace trawl::promela
