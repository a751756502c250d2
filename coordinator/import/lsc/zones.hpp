#pragma once

#include "common/model/builder.hpp"
#include "coordinator/import/lsc/charts.hpp"

namespace trawl::lsc {

/// How a model holds an interval list. The instance numbers are cut into zones at every number where a class,
/// a condition or an input draws a line, and a set is an integer with a bit for each zone. So equal sets are
/// equal words, a split is two bit operations, and the size of a class costs nothing.
class Zones {
 public:
  /// The largest set that is cut into single instances for an index that needs them.
  static constexpr std::int64_t max_singles = 256;

  /// `given` are further sets that must be expressible. Throws InputError if there are too many zones.
  Zones(const Charts& charts, const std::vector<Instances>& given);

  /// The zones that lie in `set`, in order.
  [[nodiscard]] std::vector<Instances> within(const Instances& set) const;
  /// Of a variable that holds a set.
  [[nodiscard]] Range range() const;

  ExprId set(Builder& builder, const Instances& instances) const;
  /// The zone that holds `number`.
  ExprId only(Builder& builder, ExprId number) const;
  /// The number in `set`, which is one zone of one instance of `domain`.
  ExprId number_in(Builder& builder, ExprId set, const Instances& domain) const;
  /// The first zone of `set`.
  static ExprId first_of(Builder& builder, ExprId set);
  static ExprId meet(Builder& builder, ExprId first, ExprId second);

  /// The set whose value is written as `decimal`.
  [[nodiscard]] Instances decode(const std::string& decimal) const;

 private:
  [[nodiscard]] Instances zone(std::size_t number) const;

  /// The first number of each zone.
  std::vector<std::int64_t> starts_;
};

}  // namespace trawl::lsc
