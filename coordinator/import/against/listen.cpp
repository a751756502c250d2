#include "coordinator/import/against/listen.hpp"

#include <algorithm>

#include "common/analysis/steps.hpp"
#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "coordinator/import/doubts.hpp"

namespace trawl::against {
namespace {

bool is_parallel(const Stmt& stmt) { return stmt.kind == StmtKind::together || stmt.kind == StmtKind::meet; }

bool runs_in_parallel(const Model& model, const std::vector<StmtId>& observes) {
  std::vector<StmtId> parallel = reachable_statements(model, {model.init, model.step});
  std::erase_if(parallel, [&](StmtId id) { return !is_parallel(model.stmts[id]); });
  const std::vector<StmtId> inside = reachable_statements(model, parallel);
  return std::ranges::find_first_of(inside, observes) != inside.end();
}

void put_after(Builder& builder, const std::map<StmtId, StmtId>& additions,
               const std::function<StmtId(const Stmt&)>& others) {
  rewrite(builder, {.statement = [&](StmtId id, const Stmt& stmt) {
            const auto addition = additions.find(id);
            return addition == additions.end() ? others(stmt) : builder.sequence({id, addition->second});
          }});
}

/// Orders the events of one step by Lamport's clocks: a rendezvous hands the sender's clock to the receiver.
class Minutes {
 public:
  Minutes(Builder& builder, std::size_t events, VarId lost)
      : b_(builder),
        latest_(static_cast<std::int64_t>(events)),
        now_(stamp_variable("event count")),
        heard_(stamp_variable("partner's event count")),
        due_(stamp_variable("event being heard")),
        lost_(lost) {}

  StmtId note(StmtId observe, const Listener& listener) {
    const VarId stamp = stamps_.emplace_back(stamp_variable("event's turn"));
    std::vector<StmtId> steps{b_.assign(now_, next(now_)), b_.assign(stamp, b_.load(now_))};
    std::vector<ExprId> copies;
    for (const ExprId value : std::vector(b_.model().stmts[observe].exprs)) {
      const VarId copy = b_.model().variables.add({.name = "event's value",
                                                   .sort = b_.sort(value),
                                                   .range = b_.bounds().range(value).join({0, 0}),
                                                   .role = Role::scratch});
      if (!b_.constant_value(value)) steps.push_back(b_.assign(copy, value));
      copies.push_back(b_.constant_value(value) ? value : b_.load(copy));
    }
    const ExprId is_due = b_.binary(Op::equal, b_.load(stamp), b_.load(due_));
    hearings_.push_back(b_.branch(is_due, listener(observe, copies), b_.skip()));
    return b_.branch(b_.load(stamp), b_.assign(lost_, b_.boolean(true)), b_.sequence(steps));
  }

  StmtId keep_order(Stmt stmt) {
    if (stmt.kind == StmtKind::offer) {
      stmt.exprs.push_back(b_.load(now_));
      return b_.add(std::move(stmt));
    }
    if (stmt.kind == StmtKind::accept) {
      stmt.keys.push_back(index_of(heard_));
      return b_.sequence({b_.add(std::move(stmt)), raise_to(heard_)});
    }
    return is_parallel(stmt) ? b_.sequence({b_.add(std::move(stmt)), raise_to_all()}) : none<StmtId>;
  }

  void hear_after_each_step() {
    const RoutineId loop = b_.routine("hear the events of a step");
    const StmtId round = b_.sequence({b_.assign(due_, next(due_)), b_.sequence(hearings_), b_.call(loop)});
    const StmtId body = b_.branch(b_.binary(Op::less, b_.load(due_), b_.load(now_)), round, b_.skip());
    b_.model().routines[loop].body = body;
    after_each_step(b_, b_.sequence({raise_to_all(), b_.call(loop)}));
    add_doubt(b_.model(), "the scenario lost track of the events, which were too many at once",
              b_.load(lost_));
  }

 private:
  VarId stamp_variable(std::string name) {
    return b_.model().variables.add({.name = std::move(name), .range = {0, latest_}, .role = Role::scratch});
  }
  ExprId next(VarId stamp) {
    const ExprId old = b_.load(stamp);
    return b_.conditional(b_.binary(Op::less, old, b_.constant(latest_)),
                          b_.binary(Op::add, old, b_.constant(1)), old);
  }
  StmtId raise_to(VarId stamp) {
    return b_.branch(b_.binary(Op::less, b_.load(now_), b_.load(stamp)), b_.assign(now_, b_.load(stamp)),
                     b_.skip());
  }
  StmtId raise_to_all() {
    std::vector<StmtId> steps(stamps_.size());
    std::ranges::transform(stamps_, steps.begin(), [&](VarId stamp) { return raise_to(stamp); });
    return b_.sequence(steps);
  }

  Builder& b_;
  std::int64_t latest_;
  VarId now_;
  VarId heard_;
  VarId due_;
  VarId lost_;
  std::vector<VarId> stamps_;
  std::vector<StmtId> hearings_;
};

}  // namespace

void listen(Builder& builder, const std::vector<StmtId>& observes, const Listener& listener, VarId lost) {
  std::map<StmtId, StmtId> additions;
  if (!runs_in_parallel(builder.model(), observes)) {
    for (const StmtId id : observes)
      additions[id] = listener(id, std::vector(builder.model().stmts[id].exprs));
    return put_after(builder, additions, [](const Stmt&) { return none<StmtId>; });
  }
  Minutes minutes(builder, observes.size(), lost);
  for (const StmtId id : observes) additions[id] = minutes.note(id, listener);
  put_after(builder, additions, [&](const Stmt& stmt) { return minutes.keep_order(stmt); });
  minutes.hear_after_each_step();
}

}  // namespace trawl::against
