#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace trawl {

/// The absent value of an id type. Ids are enumerations over `std::uint32_t`.
template <class Id>
inline constexpr Id none{UINT32_MAX};

template <class Id>
constexpr std::uint32_t index_of(Id id) {
  return static_cast<std::uint32_t>(id);
}

/// A vector indexed by its own id type. `add` invalidates references, as `push_back` does.
template <class Id, class Row>
class Table {
 public:
  Id add(Row row) {
    rows_.push_back(std::move(row));
    return Id(rows_.size() - 1);
  }
  Row& operator[](Id id) {
    assert(index_of(id) < rows_.size());
    return rows_[index_of(id)];
  }
  const Row& operator[](Id id) const {
    assert(index_of(id) < rows_.size());
    return rows_[index_of(id)];
  }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(rows_.size()); }
  [[nodiscard]] bool empty() const { return rows_.empty(); }
  auto begin() { return rows_.begin(); }
  auto end() { return rows_.end(); }
  [[nodiscard]] auto begin() const { return rows_.begin(); }
  [[nodiscard]] auto end() const { return rows_.end(); }

  struct IdRange {
    struct Cursor {
      std::uint32_t at;
      Id operator*() const { return Id{at}; }
      void operator++() { ++at; }
      bool operator==(const Cursor&) const = default;
    };
    std::uint32_t count;
    [[nodiscard]] Cursor begin() const { return {0}; }
    [[nodiscard]] Cursor end() const { return {count}; }
  };
  /// The ids of the rows that exist now.
  [[nodiscard]] IdRange ids() const { return {size()}; }

 private:
  std::vector<Row> rows_;
};

}  // namespace trawl
