#include "coordinator/import/lsc/zones.hpp"

#include <fmt/core.h>
#include <gmpxx.h>

#include <algorithm>

#include "common/errors.hpp"

namespace trawl::lsc {
namespace {

constexpr std::size_t max_zones = 2000;
constexpr std::size_t zones_in_a_word = 60;

void cut_around(const Instances& set, std::set<std::int64_t>& starts) {
  starts.insert(set.edges().begin(), set.edges().end());
}

void cut_into_singles(const Instances& set, std::set<std::int64_t>& starts) {
  if (set.size().value_or(INT64_MAX) > Zones::max_singles) return;
  for (std::size_t i = 0; i < set.edges().size(); i += 2) {
    for (std::int64_t number = set.edges()[i]; number <= set.edges()[i + 1]; ++number) starts.insert(number);
  }
}

void cut_for(const Chart& chart, const std::vector<Instances>& given, std::set<std::int64_t>& starts) {
  for (const Expression* expression : chart.expressions()) {
    for (const Expression* test : expression->parts(Expression::Kind::member))
      cut_around(test->instances, starts);
  }
  for (const Arrow* arrow : chart.arrows()) {
    for (const Instance& instance : arrow->instances) {
      if (instance.index == absent) cut_around(Instances::only(instance.number), starts);
    }
  }
  for (const Index& index : chart.indices) {
    if (!index.single) continue;
    cut_into_singles(index.domain, starts);
    for (const Instances& set : given) cut_into_singles(set & index.domain, starts);
  }
}

}  // namespace

Zones::Zones(const Charts& charts, const std::vector<Instances>& given) {
  std::set<std::int64_t> starts{0};
  for (const Party& party : charts.parties) cut_around(party.instances, starts);
  for (const Instances& set : given) cut_around(set, starts);
  for (const Chart& chart : charts.charts) cut_for(chart, given, starts);
  if (starts.size() > max_zones) {
    throw InputError(fmt::format(
        "trawl: error: the charts and inputs tell more than {} groups of instances apart", max_zones));
  }
  starts_.assign(starts.begin(), starts.end());
}

Instances Zones::zone(std::size_t number) const {
  return number + 1 == starts_.size() ? Instances::from(starts_[number])
                                      : Instances::between(starts_[number], starts_[number + 1] - 1);
}

std::vector<Instances> Zones::within(const Instances& set) const {
  std::vector<Instances> zones;
  for (std::size_t number = 0; number < starts_.size(); ++number) {
    if (set.contains(starts_[number])) zones.push_back(zone(number));
  }
  return zones;
}

Range Zones::range() const {
  return starts_.size() > zones_in_a_word ? Range{} : Range::of_bits(static_cast<int>(starts_.size()), false);
}

ExprId Zones::set(Builder& builder, const Instances& instances) const {
  mpz_class bits;
  for (std::size_t number = 0; number < starts_.size(); ++number) {
    if (instances.contains(starts_[number])) mpz_setbit(bits.get_mpz_t(), number);
  }
  return builder.number(bits.get_str(), Sort::integer);
}

ExprId Zones::only(Builder& builder, ExprId number) const {
  ExprId found = builder.constant(0);
  for (std::size_t each = 0; each < starts_.size(); ++each) {
    const ExprId reached = builder.binary(Op::less_equal, builder.constant(starts_[each]), number);
    found = builder.conditional(reached, set(builder, zone(each)), found);
  }
  return found;
}

ExprId Zones::number_in(Builder& builder, ExprId set, const Instances& domain) const {
  ExprId number = builder.constant(0);
  for (const Instances& one : within(domain)) {
    if (one.size() != 1) continue;
    const ExprId is_it = builder.binary(Op::equal, set, this->set(builder, one));
    number = builder.conditional(is_it, builder.constant(one.edges()[0]), number);
  }
  return number;
}

ExprId Zones::first_of(Builder& builder, ExprId set) {
  return builder.binary(Op::bit_and, set, builder.unary(Op::negate, set));
}

ExprId Zones::meet(Builder& builder, ExprId first, ExprId second) {
  return builder.convert(builder.binary(Op::bit_and, first, second), Sort::boolean);
}

Instances Zones::decode(const std::string& decimal) const {
  const mpz_class bits(decimal);
  Instances instances;
  for (std::size_t number = 0; number < starts_.size(); ++number) {
    if (mpz_tstbit(bits.get_mpz_t(), number) != 0) instances = instances | zone(number);
  }
  return instances;
}

}  // namespace trawl::lsc
