#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "worker/conformance/watched_model.hpp"
#include "worker/eval/store.hpp"

namespace trawl::conformance {

/// The inputs and outputs of one outcome, and the orders in which they may be seen: any that keeps the order
/// within each parallel branch, and has what follows a rendezvous come after what led to its offer.
class StepEvents {
 public:
  struct Seen {
    EventId event;
    /// The stopwatch.
    Value time;
    std::uint32_t first_value;
    std::uint32_t values;
    /// A bit for each that must come before it.
    std::uint64_t after;
  };

  explicit StepEvents(const WatchedModel& watched) : watched_(watched) {}

  void read(std::span<const Note> log);

  [[nodiscard]] const std::vector<Seen>& seen() const { return seen_; }
  [[nodiscard]] std::span<const Value> values(const Seen& event) const {
    return std::span(values_).subspan(event.first_value, event.values);
  }
  /// The step takes an input, seen or not, so the system cannot take it on its own.
  [[nodiscard]] bool prompted() const { return prompted_; }
  /// There were too many events in parallel, and only one of their orders is allowed.
  [[nodiscard]] bool lacks_orders() const { return forks_ && in_line(); }

  /// Whether event `index` can be next, after `count` events whose bits are `taken`.
  [[nodiscard]] bool can_follow(std::size_t index, std::size_t count, std::uint64_t taken) const {
    return in_line() ? index == count : (taken & bit(index)) == 0 && (seen_[index].after & ~taken) == 0;
  }
  /// One of the orders.
  [[nodiscard]] std::vector<Seen> in_order() const;
  static std::uint64_t bit(std::size_t index) { return std::uint64_t{1} << index % most_in_parallel; }

 private:
  static constexpr std::size_t most_in_parallel = 64;

  struct Offers {
    std::uint32_t count = 0;
    std::uint64_t after = 0;
    bool operator==(const Offers&) const = default;
  };
  using OffersByLink = std::map<std::int64_t, Offers>;

  [[nodiscard]] bool in_line() const { return !forks_ || seen_.size() > most_in_parallel; }
  OffersByLink order(std::span<const Note> log, const OffersByLink& known);

  const WatchedModel& watched_;
  std::vector<Seen> seen_;
  std::vector<Value> values_;
  bool prompted_ = false;
  bool forks_ = false;
};

}  // namespace trawl::conformance
