#pragma once

#include <algorithm>

#include "coordinator/import/lsc/charts.hpp"
#include "coordinator/import/protocol/scanner.hpp"

namespace trawl::lsc {

/// The place of the entry called `name`, or `absent`.
template <class Named>
std::size_t place_of(const std::vector<Named>& entries, std::string_view name) {
  const auto found = std::ranges::find(entries, name, &Named::name);
  return found == entries.end() ? absent : static_cast<std::size_t>(found - entries.begin());
}

Expression constant_expression(std::int64_t value, Sort sort = Sort::integer);

/// Reads what files of charts and lists of inputs have in common: expressions, and sets of instances.
class Reader : public protocol::Scanner {
 public:
  Reader(const Sources& sources, FileId file, const Charts& charts)
      : Scanner(sources, {file}), charts_(&charts) {}

  /// Makes the locals and indices of `chart` visible; null hides them again.
  void look_into(const Chart* chart) { chart_ = chart; }
  /// What `name` stands for, if anything.
  [[nodiscard]] std::optional<Expression> meaning(const std::string& name) const;
  /// Whether a name comes next that is a whole argument.
  [[nodiscard]] bool sees_lone_name() const;

  Expression expression();
  Expression condition();
  /// Digits, with or without a decimal point.
  Expression number();
  /// An expression whose value is a known integer.
  std::int64_t integer();
  std::int64_t instance();
  /// "[1..3, 5, 8..]".
  Instances instances();
  /// A name that must be that of an object or a class.
  std::size_t party();

  /// Checks the sorts, folds integers, and makes a `member` of an index that is compared with constants.
  [[nodiscard]] Expression operation(std::string_view symbol, Expression left, Expression right) const;
  /// Fails unless `value` can be stored in a variable of `sort`.
  void require(const Expression& value, Sort sort) const;
  /// Likewise, and a constant must lie in the type's range.
  void require(const Expression& value, const Type& type) const;

 private:
  Expression binary(int least);
  Expression unary();
  Expression primary();
  std::string digits();

  const Charts* charts_;
  const Chart* chart_ = nullptr;
  int terms_ = 0;
};

}  // namespace trawl::lsc
