#include "worker/conformance/step_runner.hpp"

#include <algorithm>

#include "common/term/numbers.hpp"
#include "worker/conformance/cases.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl::conformance {
namespace {

constexpr std::string_view solver_gave_up = "the solver gave up";

/// The symbol that `formula` may give a value, or else a constant.
Value subject_of(Value formula) {
  if (!formula.is_term()) return formula;
  const Term& term = formula.term();
  if (term.kind == TermKind::same_text) return term[term[0].is_symbol() ? 0 : 1];
  return term.kind == TermKind::equal || term.kind == TermKind::negation ? term[0] : Value();
}

}  // namespace

StepRunner::StepRunner(const WatchedModel& watched)
    : watched_(watched),
      engine_(watched.model, Merge::subsume, true),
      zone_solver_(watched.for_zones, engine_.terms),
      plain_solver_(watched.without_clocks, engine_.terms),
      zone_codec_(make_symbolic_codec(watched.model, engine_.map, engine_.analysis, engine_.terms,
                                      zone_solver_, Merge::subsume)),
      events_(watched),
      stopwatch_cell_(timed() ? engine_.map.first[watched.stopwatch] : 0),
      monotone_(engine_.analysis.monotone() && !engine_.analysis.reads_form()),
      skips_waits_(monotone_ && watched.waits_add_up),
      has_gaps_(std::ranges::count(watched.model.sites, doubt_key, &Site::key) > 0) {
  if (timed() && engine_.analysis.may_be_symbolic(watched.stopwatch)) {
    constant_codec_ = make_symbolic_codec(watched.without_clocks, engine_.map, engine_.analysis,
                                          engine_.terms, plain_solver_, Merge::subsume);
  }
}

Value StepRunner::value_of(const Datum& datum) {
  return datum.kind == Datum::Kind::text ? terms().text(datum.text) : from_mpq(terms(), datum.number);
}

void StepRunner::steer(const Observation& next, bool on) {
  using Plan = Steering::Plan;
  const Steering& steering = watched_.steering;
  const auto cell = [this](VarId id, std::size_t index) -> Value& {
    return engine_.store.cells[engine_.map.first[id] + index];
  };
  cell(steering.active, 0) = Value::boolean(on);
  if (next.is_end() || watched_.meanings[next.events[0]] != Meaning::input) return;
  bool known = true;
  for (std::size_t i = 0; i < next.values.size() && i < steering.most_values; ++i) {
    known = known && next.values[i].kind != Datum::Kind::unrecorded;
    const Value value = on && known ? value_of(next.values[i]) : Value();
    for (const VarId values : steering.values) cell(values, i) = value;
  }
  const Plan plan = known ? Plan::these_values : Plan::some_values;
  for (const EventId event : next.events)
    cell(steering.plans, index_of(event)) = Value::small(static_cast<int>(on ? plan : Plan::other_port));
}

void StepRunner::expand(const Word* state, const std::function<void()>& visit, const Observation* next) {
  if (deadline != Deadline::max() && Deadline::clock::now() > deadline) throw OutOfTime();
  Store& store = engine_.store;
  engine_.terms.reset();
  from_state_ = state != nullptr;
  if (from_state_) {
    unpack(state, store);
  } else {
    std::ranges::fill(store.cells, Value());
    store.path.clear();
    store.symbols = 0;
    if (timed()) store.cells[stopwatch_cell_] = from_mpq(terms(), origin);
  }
  if (!monotone_ && store.symbols > 0)
    doubts.note(
        "the model asks whether a step is possible at all, in a state whose values are not all known");
  if (next != nullptr) steer(*next, true);
  start_ = store.mark();
  first_fresh_ = store.symbols;
  start_time_ = stopwatch();
  visit_ = &visit;
  const Losses losses =
      engine_.interpreter.run(from_state_ ? watched_.model.step : watched_.model.init, *this);
  if (next != nullptr) steer(*next, false);
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  if (losses.endless) doubts.note("a step of the model never ends");
  if (losses.cut) doubts.note("a step of the model could not be followed to its end");
}

void StepRunner::outcome(PathEnd ending) {
  if (thrown_) return;
  if (!engine_.store.records()) return doubts.note("a step of the model is too long to record");
  faulted_ = ending == PathEnd::faulted;
  events_.read(engine_.store.log);
  if (has_gaps_) doubt_gaps();
  if (events_.lacks_orders()) doubts.note("a step has too many inputs and outputs in parallel");
  // The interpreter must get to the end of its step, or it would be of no use for the next log.
  try {
    (*visit_)();
  } catch (...) {
    thrown_ = std::current_exception();
  }
}

Answer StepRunner::can_avoid(std::span<const Value> guards) {
  return guards.empty() ? Answer::yes
                        : solver().avoidable(path(), Value::boolean(true), guards, first_fresh_);
}

Value StepRunner::guard() { return terms().conjunction(std::span(path()).subspan(start_.path)); }

bool StepRunner::only_waits() {
  if (!from_state_ || faulted_ || !events_.seen().empty()) return false;
  const Model& model = watched_.model;
  const Value waited = terms().subtract(stopwatch(), start_time_);
  std::uint32_t clocks_moved = 0;
  bool same = true;
  engine_.store.for_each_change(start_, [&](Change change) {
    const Role role = model.variables[engine_.map.variable[change.cell]].role;
    clocks_moved += role == Role::clock;
    same = same && (role == Role::scratch || (role == Role::clock && terms().add(change.old, waited) ==
                                                                         engine_.store.cells[change.cell]));
  });
  if (!same || waited == Value()) return same;
  // A clock that ends where it began has been set back.
  for (const Variable& variable : model.variables) {
    if (variable.role == Role::clock) clocks_moved -= variable.cells();
  }
  return clocks_moved == 0;
}

// The whole path is asked about, since a guard that the solver left open has passed.
bool StepRunner::is_satisfiable(std::span<const Value> formulas) {
  const Value all = terms().conjunction(formulas);
  if (all.is_small()) return all.is_true();
  const Answer answer = solver().satisfiable({}, all);
  if (answer == Answer::unknown) doubts.note(solver_gave_up);
  return answer == Answer::yes;
}

bool StepRunner::allows(Value condition) {
  formulas_ = path();
  formulas_.push_back(condition);
  return is_satisfiable(formulas_);
}

// Recorded values and times mostly fix the step's unknowns, and then no solver is needed.
void StepRunner::put_in_constants(std::span<const Value> equations) {
  constants_.clear();
  for (const Value formula : equations) {
    const Value symbol = subject_of(formula);
    if (!symbol.is_symbol()) continue;
    const bool is_atom = is(formula, TermKind::equal);
    const std::optional<Value> value = is_atom ? formula.term()[1] : definition_in(terms(), formula, symbol);
    if (value && value->is_constant()) constants_.emplace_back(symbol, *value);
  }
  if (constants_.empty()) return;
  const std::function<Value(Value)> image = [this](Value symbol) {
    const auto found = std::ranges::find(constants_, symbol, &std::pair<Value, Value>::first);
    return found == constants_.end() ? symbol : found->second;
  };
  terms().substitute(formulas_, image);
  if (std::ranges::none_of(formulas_, &Value::is_false)) terms().substitute(settled_.cells, image);
}

Context* StepRunner::settle(Value condition, Value elapsed) {
  if (condition.is_false()) return nullptr;
  const Store& store = engine_.store;
  settled_.cells.assign(store.cells.begin(), store.cells.begin() + engine_.map.state_cells);
  formulas_ = store.path;
  append_conjuncts(condition, formulas_);
  put_in_constants(std::span(formulas_).subspan(store.path.size()));
  settled_.path.clear();
  for (const Value formula : formulas_) {
    if (formula.is_false()) return nullptr;
    append_conjuncts(formula, settled_.path);
  }
  if (!settled_.path.empty() && !is_satisfiable(settled_.path)) return nullptr;
  doubt_findings();
  if (faulted_) return nullptr;
  if (timed()) settled_.cells[stopwatch_cell_] = terms().subtract(settled_.cells[stopwatch_cell_], elapsed);
  return &settled_;
}

std::optional<std::vector<Context>> StepRunner::split(const Context& state) {
  std::vector<Context> cases = cases_of(terms(), state);
  if (cases.empty()) return std::nullopt;
  doubts.has_cases = true;
  std::erase_if(cases, [this](const Context& each) { return !is_satisfiable(each.path); });
  return cases;
}

// What the model leaves out of a step may be just what would make it fit the log.
void StepRunner::doubt_gaps() {
  for (const Note& note : engine_.store.log) {
    if (note.kind != LogEntry::Kind::finding) continue;
    const Site& site = watched_.model.sites[SiteId{note.id}];
    if (site.key != doubt_key) continue;
    doubts.note(site.message);
    ++doubts.gaps;
  }
}

// A failed assertion leaves the behaviour as it is. After a fault, the model says nothing.
void StepRunner::doubt_findings() {
  const Model& model = watched_.model;
  const Site* last = nullptr;
  for (const Note& note : engine_.store.log) {
    if (note.kind != LogEntry::Kind::finding) continue;
    last = &model.sites[SiteId{note.id}];
    if (last->kind != SiteKind::outgrown) continue;
    doubts.outgrown.insert(last->key);
    doubts.note("the model needs more room: " + last->message);
  }
  if (faulted_ && last != nullptr && doubts.cause.empty())
    doubts.note("the model has an error at " + model.sources.where(last->position) + ": " + last->message);
}

void StepRunner::pack(const Context& context, bool widen, WordBuffer& out) {
  const bool constant = std::ranges::all_of(context.cells, &Value::is_constant);
  const bool as_it_is = constant && !widen && constant_codec_ != nullptr;
  out.push(as_it_is || (constant && !timed()) ? 1 : 0);
  (as_it_is ? constant_codec_ : zone_codec_)->pack(context, out);
}

std::uint64_t StepRunner::open_questions() const {
  Counters counters;
  engine_.solver.count(counters);
  return counters["solver.unknown"];
}

void StepRunner::begin_log() {
  doubts = {};
  open_before_ = open_questions();
}

// An open guard passes, and may then have shut out another branch.
void StepRunner::end_log() {
  if (!monotone_ && open_questions() != open_before_) doubts.note(solver_gave_up);
}

}  // namespace trawl::conformance
