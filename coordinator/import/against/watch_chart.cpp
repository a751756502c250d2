#include <fmt/core.h>

#include <algorithm>

#include "common/analysis/steps.hpp"
#include "coordinator/import/against/monitors.hpp"
#include "coordinator/import/against/tap.hpp"
#include "coordinator/import/doubts.hpp"
#include "coordinator/import/lsc/watch.hpp"

namespace trawl::against {
namespace {

using lsc::absent;
using lsc::Element;
using lsc::Expression;
using lsc::Instances;
using lsc::Phase;

/// How much `value` grows if all times do by one; empty if that changes its meaning in another way.
std::optional<int> drift(const Expression& value, const std::set<std::size_t>& stamps) {
  if (value.kind == Expression::Kind::time) return 1;
  if (value.kind == Expression::Kind::local) return stamps.contains(value.id) ? 1 : 0;
  if (value.kind != Expression::Kind::operation) return 0;
  const std::optional<int> left = drift(value.operands.front(), stamps);
  const std::optional<int> right = drift(value.operands.back(), stamps);
  if (!left || !right) return std::nullopt;
  if (value.op == Op::add || value.op == Op::subtract)
    return *left + (value.op == Op::add ? *right : -*right);
  const bool compares = value.op >= Op::equal && value.op <= Op::less_equal;
  return *left == *right && (compares || *left == 0) ? std::optional(0) : std::nullopt;
}

/// Whether the chart speaks only of the time between its events.
bool is_relative(const lsc::Chart& chart) {
  std::set<std::size_t> stamps;
  for (const Element& element : chart.elements) {
    if (element.kind == Element::Kind::assignment && drift(element.value, stamps) == 1)
      stamps.insert(element.target.id);
  }
  const auto is_steady = [&](const Expression& value) { return drift(value, stamps) == 0; };
  return std::ranges::all_of(chart.elements,
                             [&](const Element& element) {
                               const bool stamp = element.kind == Element::Kind::assignment &&
                                                  stamps.contains(element.target.id);
                               return drift(element.value, stamps) == (stamp ? 1 : 0);
                             }) &&
         std::ranges::all_of(chart.arrows(), [&](const lsc::Arrow* arrow) {
           return std::ranges::all_of(arrow->arguments, is_steady);
         });
}

/// The first `count` numbers of a class, or all if it has fewer.
std::vector<std::int64_t> first_numbers(const Instances& instances, std::size_t count) {
  std::vector<std::int64_t> numbers;
  const std::vector<std::int64_t>& edges = instances.edges();
  for (std::size_t i = 0; i < edges.size(); i += 2) {
    for (std::int64_t n = edges[i]; numbers.size() < count && (i + 1 == edges.size() || n < edges[i + 1]);
         ++n)
      numbers.push_back(n);
  }
  return numbers;
}

class ChartWatch {
 public:
  ChartWatch(Builder& builder, lsc::Charts charts, std::size_t number)
      : b_(builder), model_(builder.model()), charts_(std::move(charts)) {
    lsc::Chart own = std::move(charts_.charts[number]);
    charts_.charts = {std::move(own)};
  }

  ChartState watch() {
    cast();
    Tap tap(b_, list_messages());
    check_lifelines(tap);
    mirror_variables();
    make_room();
    setup_.watched = {b_.load(starts_)};
    setup_.violate = [&](Position position, const std::string& message) {
      b_.at(position);
      return b_.fault(b_.site(SiteKind::claim, message));
    };
    watch_.emplace(b_, charts_, setup_);
    if (charts_.timed()) add_clock();
    tap.install([&](const std::vector<Sighting>& sightings) { return react(sightings); });
    model_.init = b_.sequence({watch_->init(), model_.init});
    if (!chart().universal) return {watch_->happened(0)};
    const bool awaits = std::any_of(
        chart().elements.begin() + static_cast<std::ptrdiff_t>(chart().main), chart().elements.end(),
        [](const Element& element) { return element.kind == Element::Kind::message; });
    return {b_.all({watch_->hot(), b_.negation(tap.is_lost()), b_.negation(confused_)}),
            awaits ? b_.load(was_active_) : b_.boolean(true)};
  }

 private:
  lsc::Chart& chart() { return charts_.charts[0]; }
  [[noreturn]] void fail(Position position, const std::string& cause) const {
    model_.sources.fail(position, cause);
  }

  /// The machines of a class take its numbers in their order, and the class has no other instances.
  void cast() {
    parts_.resize(charts_.parties.size());
    numbers_.resize(charts_.parties.size());
    for (const lsc::Lifeline& lifeline : chart().lifelines) {
      const lsc::Party& party = charts_.parties[lifeline.party];
      Part& part = parts_[lifeline.party] = part_named(model_, party.name);
      if (party.instances.empty() && part.instances() > 1) merge(party, part);
      if (party.instances.empty() || part.is_environment()) continue;
      numbers_[lifeline.party] = first_numbers(party.instances, part.instances());
      if (!part.whole) part.machines.resize(numbers_[lifeline.party].size());
      Instances present;
      for (const std::int64_t number : numbers_[lifeline.party]) {
        setup_.sets.push_back(Instances::only(number));
        present = present | setup_.sets.back();
      }
      if (lifeline.instance.index != absent) {
        Instances& domain = chart().indices[lifeline.instance.index].domain;
        domain = domain & present;
      } else if (!present.contains(lifeline.instance.number)) {
        fail(chart().position, fmt::format("the model has no machine for {}, only for the numbers {}",
                                           lifeline.name, present.text()));
      }
    }
  }

  /// A process that another starts has a machine for each number that it may get, though only one may ever
  /// run.
  void merge(const lsc::Party& party, Part& part) {
    if (const std::size_t started = started_at_once(model_, part); started > 1)
      fail(party.position, fmt::format("the model has {} machines of the type '{}'; declare it as a class",
                                       started, party.name));
    part.whole = true;
    ExprId running = b_.constant(0);
    for (const MachineId machine : part.machines)
      running = b_.binary(Op::add, running, b_.negation(b_.is_at(machine, 0)));
    const ExprId several = b_.binary(Op::less, b_.constant(1), running);
    const VarId mark = add_mark(model_, "several " + party.name, Role::internal);
    count_machines_.push_back(b_.branch(several, b_.assign(mark, b_.boolean(true)), b_.skip()));
    confused_ = b_.any({confused_, b_.load(mark)});
    add_doubt(model_,
              fmt::format("several machines of the type '{}' run at once; declare it as a class", party.name),
              b_.load(mark));
  }

  std::vector<Drawn> list_messages() {
    std::vector<Drawn> drawn;
    for (const lsc::Arrow* arrow : chart().arrows()) {
      if (std::ranges::count(messages_, arrow->message) > 0) continue;
      const lsc::Message& message = charts_.messages[arrow->message];
      const std::size_t known =
          (numbers_[message.sender].empty() ? 0 : 1) + (numbers_[message.receiver].empty() ? 0 : 1);
      if (known < message.dimensions.size())
        fail(message.position,
             "this goes from or to a class that is no machine of the model, so its instance is unknown");
      messages_.push_back(arrow->message);
      drawn.push_back({message.name, parts_[message.sender], parts_[message.receiver], message.position,
                       message.parameters.size()});
    }
    return drawn;
  }

  /// A name that is mistyped would pass for the environment.
  void check_lifelines(const Tap& tap) {
    std::set<std::size_t> seen;
    for (std::size_t drawn = 0; drawn < messages_.size(); ++drawn) {
      const lsc::Message& message = charts_.messages[messages_[drawn]];
      if (tap.sees(drawn)) seen.insert({message.sender, message.receiver});
    }
    for (const lsc::Lifeline& lifeline : chart().lifelines) {
      const lsc::Party& party = charts_.parties[lifeline.party];
      if (parts_[lifeline.party].is_environment() && !party.external && !seen.contains(lifeline.party))
        refuse_lifeline(model_, party.name, party.position);
    }
  }

  /// A value of the model as the charts hold it. Enumerations are matched by their names.
  ExprId converted(ExprId value, EnumId shown, const lsc::Type& type, Position position) {
    if (b_.sort(value) == Sort::text || (b_.sort(value) == Sort::rational && type.sort != Sort::rational))
      fail(position, fmt::format("the model has a {} here, which this type cannot hold",
                                 b_.sort(value) == Sort::text ? "text" : "rational"));
    if (type.enumeration == absent) return value;
    if (shown == none<EnumId>) fail(position, "the model has no enumeration here");
    const std::vector<std::string>& names = charts_.enumerations[type.enumeration];
    ExprId result = b_.constant(std::ssize(names));
    std::map<std::int64_t, std::int64_t> own;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (const auto number = value_named(model_, shown, names[i]))
        own[*number] = static_cast<std::int64_t>(i);
    }
    // Those that the charts do not name stay apart too.
    std::int64_t unnamed = std::ssize(names);
    for (const auto& [number, name] : model_.enumerations[shown].names) {
      const ExprId image = b_.constant(own.contains(number) ? own[number] : ++unnamed);
      result = b_.conditional(b_.binary(Op::equal, value, b_.constant(number)), image, result);
    }
    return result;
  }

  [[nodiscard]] VarId variable_named(const lsc::Global& global) const {
    std::vector<VarId> found;
    for (const VarId id : model_.variables.ids()) {
      const Variable& variable = model_.variables[id];
      if (variable.role != Role::data || !variable.dimensions.empty()) continue;
      if (variable.name == global.name) return id;
      if (variable.name.ends_with('.' + global.name) || is_alike(variable.name, global.name))
        found.push_back(id);
    }
    if (found.size() != 1) {
      fail(global.position,
           fmt::format(
               "the model has {} called '{}'; under --against, a shared variable is one of the model's",
               found.empty() ? "no variable" : "several variables", global.name));
    }
    return found[0];
  }

  void mirror_variables() {
    for (const Element& element : chart().elements) {
      if (element.kind == Element::Kind::assignment && element.target.kind == Expression::Kind::global)
        fail(element.position, "under --against, a chart only watches, and cannot assign a shared variable");
    }
    for (const Expression* expression : chart().expressions()) {
      for (const Expression* use : expression->parts(Expression::Kind::global)) {
        if (setup_.globals.contains(use->id)) continue;
        const lsc::Global& global = charts_.variables[use->id];
        const VarId real = variable_named(global);
        const ExprId value =
            converted(b_.load(real), model_.variables[real].enumeration, global.type, global.position);
        const Range range =
            global.type.sort == Sort::boolean ? Range{0, 1} : b_.bounds().range(value).join({0, 0});
        const VarId mirror = setup_.globals[use->id] = model_.variables.add({.name = global.name + " as seen",
                                                                             .sort = global.type.sort,
                                                                             .range = range,
                                                                             .role = Role::scratch});
        before_.push_back(b_.assign(mirror, value));
      }
    }
  }

  /// The one copy may split into one for each value of its indices.
  void make_room() {
    std::int64_t copies = 1;
    for (const lsc::Index& index : chart().indices) {
      copies *= std::min<std::int64_t>(index.domain.size().value_or(1), setup_.most_copies + 1);
      if (copies > setup_.most_copies)
        fail(chart().position,
             fmt::format("this chart holds for more than {} choices of machines", setup_.most_copies));
    }
    for (std::int64_t room = 2; room < copies; room += (room + 1) / 2) setup_.outgrown.push_back(0);
  }

  /// Time counts from the copy's start if that makes no difference, since equal states would never recur.
  void add_clock() {
    require_time(model_, chart().position);
    const VarId clock =
        model_.variables.add({.name = "chart's clock", .sort = Sort::rational, .role = Role::clock});
    const VarId now = watch_->stage().now;
    before_.push_back(b_.assign(now, b_.load(clock)));
    after_ = b_.assign(now, b_.constant(0));
    if (!is_relative(chart())) return;
    const StmtId idle = b_.branch(watch_->alive(), b_.skip(), b_.assign(clock, b_.constant(0)));
    before_.insert(before_.begin(), idle);
    after_each_step(b_, idle);
  }

  /// Empty if the charts draw the message only between instances of one number, and these differ.
  std::optional<std::vector<ExprId>> sets_of(const lsc::Message& message, const Sighting& sighting) {
    std::vector<std::int64_t> numbers;
    if (!numbers_[message.sender].empty()) numbers.push_back(numbers_[message.sender][sighting.sender]);
    if (!numbers_[message.receiver].empty()) numbers.push_back(numbers_[message.receiver][sighting.receiver]);
    if (numbers.size() > message.dimensions.size() && numbers.front() != numbers.back()) return std::nullopt;
    std::vector<ExprId> sets(message.dimensions.size());
    for (std::size_t i = 0; i < sets.size(); ++i)
      sets[i] = watch_->zones().set(b_, Instances::only(numbers[i]));
    return sets;
  }

  // No copy starts in a step in which another has lived, so a state without one lies between any two. A cut
  // that stays hot for ever is then that of a single copy.
  StmtId perform(std::size_t message, Phase phase) {
    const ExprId yes = b_.boolean(true);
    const StmtId follow = b_.sequence(
        {b_.assign(lived_, yes), b_.sequence(before_), watch_->perform(message, phase),
         after_ == none<StmtId> ? b_.skip() : after_,
         chart().universal ? b_.branch(watch_->activated(0), b_.assign(was_active_, yes), b_.skip())
                           : b_.skip()});
    const bool may_start = std::ranges::any_of(chart().elements, [&](const Element& element) {
      return element.kind == Element::Kind::message && element.arrow.message == message &&
             element.phase == phase && element.predecessors.empty();
    });
    const StmtId start =
        b_.sequence({b_.assign(starts_, yes), follow, b_.assign(starts_, b_.boolean(false))});
    const StmtId idle = b_.sequence(
        {b_.assign(was_active_, b_.boolean(false)), may_start ? b_.choice({start, b_.skip()}) : b_.skip()});
    return b_.branch(watch_->alive(), follow, b_.branch(b_.load(lived_), b_.skip(), idle));
  }

  StmtId react(const std::vector<Sighting>& sightings) {
    std::vector<StmtId> reactions;
    for (const Sighting& sighting : sightings) {
      const std::size_t number = messages_[sighting.drawn];
      const lsc::Message& message = charts_.messages[number];
      const std::optional<std::vector<ExprId>> sets = sets_of(message, sighting);
      if (!sets) continue;
      if (sighting.values.size() < message.parameters.size())
        fail(message.position, fmt::format("in the model, '{}' has only {} of these {} arguments",
                                           message.name, sighting.values.size(), message.parameters.size()));
      std::vector<ExprId> arguments(message.parameters.size());
      for (std::size_t i = 0; i < arguments.size(); ++i)
        arguments[i] =
            converted(sighting.values[i], sighting.enumerations[i], message.parameters[i], message.position);
      std::vector<StmtId> steps{watch_->load(number, *sets, arguments)};
      if (sighting.sends && !message.synchronous) steps.push_back(perform(number, Phase::send));
      if (sighting.receives)
        steps.push_back(perform(number, message.synchronous ? Phase::both : Phase::receive));
      reactions.push_back(b_.branch(sighting.condition, b_.sequence(steps), b_.skip()));
    }
    return b_.sequence(
        {b_.sequence(count_machines_), b_.branch(confused_, b_.skip(), b_.sequence(reactions))});
  }

  Builder& b_;
  Model& model_;
  /// With only the chart that is watched.
  lsc::Charts charts_;
  lsc::Setup setup_;
  std::optional<lsc::Watch> watch_;
  /// By party.
  std::vector<Part> parts_;
  std::vector<std::vector<std::int64_t>> numbers_;
  /// For each message that the tap knows.
  std::vector<std::size_t> messages_;
  /// They run before and after each event that a copy sees.
  std::vector<StmtId> before_;
  StmtId after_ = none<StmtId>;
  std::vector<StmtId> count_machines_;
  /// An object has been several machines at once. Nothing is followed from then on.
  ExprId confused_ = b_.boolean(false);
  VarId starts_ = add_mark(model_, "a copy starts", Role::scratch);
  VarId lived_ = add_mark(model_, "a copy has lived", Role::scratch);
  VarId was_active_ = add_mark(model_, "a copy was in the main chart", Role::internal);
};

}  // namespace

ChartState watch_chart(Builder& builder, const lsc::Charts& charts, std::size_t chart) {
  auto& transitions = builder.model().transitions;
  const std::uint32_t first = transitions.size();
  const ChartState state = ChartWatch(builder, charts, chart).watch();
  // The marks of a cut name their chart by its place in the file, so that a violation can be drawn.
  for (std::uint32_t id = first; id < transitions.size(); ++id) transitions[TransitionId{id}].source = chart;
  return state;
}

}  // namespace trawl::against
