#include "worker/solver/clock_zones.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "worker/solver/coarse_zones.hpp"

namespace trawl {
namespace {

constexpr int max_data_cases = 256;
constexpr int max_zone_cases = 10'000;
constexpr std::size_t max_leaves = 20'000;

/// Appends what the connectives in `formulas` join, and stops past `max_leaves`.
void append_leaves(std::span<const Value> formulas, std::vector<Value>& leaves) {
  for (const Value formula : formulas) {
    if (leaves.size() > max_leaves) return;
    is_connective(formula) ? append_leaves(formula.term().parts(), leaves) : leaves.push_back(formula);
  }
}

/// `formula` where `fact`, which is no connective, holds.
Value given(Terms& terms, Value formula, Value fact) {
  if (!is_connective(formula)) {
    return formula == fact || formula == terms.negation(fact) ? Value::boolean(formula == fact) : formula;
  }
  std::vector<Value> parts;
  for (const Value part : formula.term().parts()) parts.push_back(given(terms, part, fact));
  return terms.rebuild(formula.term(), parts);
}

std::int64_t in_units(double bound, std::int64_t scale) {
  if (bound < 0) return ClockBound::never;
  const double units = std::ceil(bound * static_cast<double>(scale));
  return units < Zone::max_number ? static_cast<std::int64_t>(units) : ClockBound::any;
}

}  // namespace

ClockZones::ClockZones(const Model& model, Terms& terms)
    : terms_(terms), bounds_(model), keep_deadlines_(doubts_deadlocks(model)) {}

bool ClockZones::select_running(std::span<Value> cells) {
  running_.clear();
  for (const ClockBounds::Entry& clock : bounds_.clocks()) {
    const Horizon horizon = clock.at(cells);
    if (horizon.unread()) {
      cells[clock.cell] = Value();
    } else if (cells[clock.cell] != Value() || horizon.lower < 0 || horizon.upper < 0) {
      running_.push_back({&clock, horizon});
    }
  }
  return !running_.empty();
}

/// The values of the running clocks, then the leaves of the path that are linked to them.
std::vector<Value> ClockZones::timed_parts(std::span<const Value> cells, std::span<const Value> path) {
  std::vector<Value> parts;
  parts.reserve(running_.size() + path.size());
  for (const Running& each : running_) parts.push_back(cells[each.clock->cell]);
  append_leaves(path, parts);
  const std::span<Value> all(parts);
  const std::size_t clocks = running_.size();
  if (parts.size() <= max_leaves) {
    parts.resize(clocks + move_linked_to_front(terms_, all.first(clocks), all.subspan(clocks)));
  }
  return parts;
}

std::optional<ClockZones::Part> ClockZones::take(std::span<Value> cells, std::vector<Value>& path) {
  const std::vector<Value> timed = timed_parts(cells, path);
  if (timed.size() > max_leaves || !fit(timed)) return std::nullopt;
  const std::uint32_t unused = first_unused(cells, path);
  SymbolSet clock_symbols(terms_, unused);
  for (const Value part : timed) clock_symbols.add(part);
  const auto is_timed = [&](Value value) { return clock_symbols.meets(value); };
  // No cell but those of the clocks may hold one of their symbols.
  if (std::ranges::count_if(cells, is_timed) !=
      std::count_if(timed.begin(), timed.begin() + running_.size(), is_timed)) {
    return std::nullopt;
  }

  std::vector<Value> about_clocks;
  std::vector<Value> rest;
  about_clocks.reserve(path.size());
  for (const Value formula : path) (is_timed(formula) ? about_clocks : rest).push_back(formula);
  std::vector<Case> cases;
  cases_left_ = max_data_cases;
  if (!split(Value::boolean(true), std::move(about_clocks), clock_symbols, cases) || cases.empty())
    return std::nullopt;

  for (const Running& each : running_) cells[each.clock->cell] = Value();
  path = std::move(rest);
  // Where the data has no symbols, the clocks get the very numbers that they are stored with.
  return write(cases, cases.front().condition.is_true() ? first_unused(cells, path) : unused);
}

void ClockZones::put_back(const Part& part, std::span<Value> cells, std::vector<Value>& path) const {
  for (std::size_t i = 0; i < running_.size(); ++i) cells[running_[i].clock->cell] = part.values[i];
  path.insert(path.end(), part.path.begin(), part.path.end());
}

void ClockZones::name_conditions(std::span<Value> cells, std::vector<Value>& path) {
  std::uint32_t next = first_unused(cells, path);
  SymbolSet clock_symbols(terms_, next);
  for (const Value part : timed_parts(cells, path)) clock_symbols.add(part);
  for (Value& cell : cells) {
    if (!clock_symbols.meets(cell) || (cell.sort() != Sort::boolean && !is(cell, TermKind::conditional)))
      continue;
    const Value symbol = Value::symbol(next++, cell.sort());
    const auto equals = [&](Value value) { return terms_.equal(symbol, value, symbol.sort()); };
    const Value meaning = cell.sort() == Sort::boolean
                              ? equals(cell)
                              : terms_.conditional(cell.term()[0], equals(cell.term()[1]),
                                                   equals(cell.term()[2]), Sort::boolean);
    append_conjuncts(meaning, path);
    cell = symbol;
  }
}

/// Finds each clock as the distance of some point from one origin, and its bounds in the same units.
bool ClockZones::fit(std::span<const Value> timed) {
  differences_ = {};
  if (running_.size() >= Zone::max_points ||
      !std::ranges::all_of(timed, [&](Value part) { return differences_.admit(part); })) {
    return false;
  }
  const std::int64_t scale = differences_.scale();
  whole_ = differences_.has_symbols() ? differences_.whole() : bounds_.discrete();
  if (whole_ && scale != 1) return false;
  const std::span<const Value> values = timed.first(running_.size());
  const auto moving = std::ranges::find_if_not(values, &Value::is_constant);
  const auto reference = moving == values.end() ? Differences::Distance{} : differences_.distance(*moving);
  if (!reference) return false;
  const std::uint32_t origin = reference->minus;

  distances_.assign(1, {origin, origin, 0});
  limits_.assign(1, {0, 0});
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::optional<Differences::Distance> distance = differences_.distance(values[i]);
    if (values[i].is_constant()) distance->plus = distance->minus = origin;
    if (!distance || distance->minus != origin || (running_[i].clock->integer && !whole_)) return false;
    distances_.push_back(*distance);
    ClockBound bound{in_units(running_[i].horizon.lower, scale), in_units(running_[i].horizon.upper, scale)};
    // The value that stands in for an added one is then an integer past the true bound.
    if (whole_ && bound.lower != ClockBound::never) ++bound.lower;
    limits_.push_back(bound);
  }
  return true;
}

/// Splits on each fact about the data that `formulas` mention, until they speak of clocks alone.
bool ClockZones::split(Value condition, std::vector<Value> formulas, SymbolSet& clock_symbols,
                       std::vector<Case>& cases) {
  if (std::ranges::any_of(formulas, &Value::is_false)) return true;
  if (--cases_left_ < 0) return false;
  std::vector<Value> leaves;
  if (std::ranges::any_of(formulas, is_connective)) append_leaves(formulas, leaves);
  const std::vector<Value>& parts = leaves.empty() ? formulas : leaves;
  const auto on_data = std::ranges::find_if_not(parts, [&](Value part) { return clock_symbols.meets(part); });
  if (on_data != parts.end()) {
    return std::ranges::all_of(std::array{*on_data, terms_.negation(*on_data)}, [&](Value fact) {
      std::vector<Value> remaining;
      for (const Value formula : formulas) append_conjuncts(given(terms_, formula, fact), remaining);
      return split(terms_.both(condition, fact), std::move(remaining), clock_symbols, cases);
    });
  }
  const std::optional<std::vector<Zone>> zones = differences_.zones(formulas, max_zone_cases);
  if (!zones) return false;
  if (!zones->empty()) cases.push_back({condition});
  for (const Zone& zone : *zones) add_to_union(cases.back().zones, widened(zone));
  return true;
}

Zone ClockZones::widened(const Zone& over_symbols) const {
  Zone zone(distances_.size());
  for (std::uint32_t i = 0; i < zone.points(); ++i) {
    for (std::uint32_t j = 0; j < zone.points(); ++j) {
      zone.at(i, j) = chain(over_symbols.at(distances_[i].plus, distances_[j].plus),
                            at_most(distances_[i].offset - distances_[j].offset));
    }
  }
  zone.widen(limits_, keep_deadlines_, whole_);
  return zone;
}

Value ClockZones::constant(std::int64_t units) {
  return terms_.quotient(Value::small(units), Value::small(differences_.scale()));
}

ClockZones::Part ClockZones::write(const std::vector<Case>& cases, std::uint32_t first_symbol) {
  Part part;
  part.mixed = !cases.front().condition.is_true();
  const Zone& first = cases.front().zones.front();
  const bool single = !part.mixed && cases.front().zones.size() == 1;
  std::vector<Value> points(first.points());
  for (std::uint32_t i = 1; i < first.points(); ++i) {
    const std::uint32_t leader = single ? first.leader(i) : i;
    points[i] = leader == i ? Value::symbol(first_symbol++, whole_ ? Sort::integer : Sort::rational)
                            : terms_.add(points[leader], constant(number_of(first.at(i, leader))));
  }
  if (single) {
    write_zone(first, points, part.path);
  } else {
    std::vector<Value> alternatives;
    for (const Case& each : cases) {
      for (const Zone& zone : each.zones) {
        std::vector<Value> formulas{each.condition};
        write_zone(zone, points, formulas);
        alternatives.push_back(terms_.conjunction(formulas));
      }
    }
    append_conjuncts(terms_.disjunction(alternatives), part.path);
  }
  part.values.assign(points.begin() + 1, points.end());
  return part;
}

/// Writes the fewest limits that imply the rest.
void ClockZones::write_zone(const Zone& zone, std::span<const Value> points, std::vector<Value>& formulas) {
  const auto write_limit = [&](TermKind kind, std::uint32_t i, std::uint32_t j) {
    append_conjuncts(
        terms_.compare(kind, terms_.subtract(points[i], points[j]), constant(number_of(zone.at(i, j)))),
        formulas);
  };
  std::vector<std::uint32_t> leaders;
  leaders.reserve(zone.points());
  formulas.reserve(3 * zone.points());
  for (std::uint32_t i = 0; i < zone.points(); ++i) {
    const std::uint32_t leader = zone.leader(i);
    leader == i ? leaders.push_back(i) : write_limit(TermKind::equal, i, leader);
  }
  for (const std::uint32_t i : leaders) {
    for (const std::uint32_t j : leaders) {
      if (zone.essential(i, j, leaders))
        write_limit(is_strict(zone.at(i, j)) ? TermKind::less : TermKind::less_equal, i, j);
    }
  }
}

}  // namespace trawl
