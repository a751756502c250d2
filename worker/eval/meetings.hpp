#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "worker/eval/program.hpp"
#include "worker/eval/store.hpp"

namespace trawl {

class Interpreter;

/// How a path came to an end.
enum class PathEnd : std::uint8_t {
  done,
  stopped,
  faulted,
  dropped,  ///< Endless, or given up. It leaves nothing, but the statements around it have not failed.
};

/// Runs `together` and `meet`.
///
/// Each child runs on the store, and each of its paths is kept as a *way*: the difference that it made, and
/// where it waits, if it does. A *group* is a set of ways of different children that have met. Matching two
/// waits resumes their ways, and gives larger groups, until there are no new ones. A group in which none
/// waits is merged into one way. One that still waits becomes a way of the enclosing `meet`.
class Meetings {
 public:
  using Ids = std::vector<std::uint32_t>;
  using Returns = std::span<const Instruction* const>;

  Meetings(const Model& model, const CellMap& map, Terms& terms, Store& store, Interpreter& interpreter);

  /// Forgets all ways.
  void clear();

  /// Whether paths that end belong to a child, rather than to the step.
  [[nodiscard]] bool collecting() const { return collector_ != nullptr; }

  /// The ways through a `together` or `meet`. The store is left as it was.
  const Ids& gather(const Instruction& at);

  /// Puts the store at the end of a way, which starts where the store is.
  void apply(std::uint32_t way);
  [[nodiscard]] bool waits(std::uint32_t way) const { return ways_[way].at != nullptr; }
  [[nodiscard]] PathEnd ending(std::uint32_t way) const { return ways_[way].ending; }

  /// These three keep the current path of a child as a way. `returns` lists where it goes on, innermost
  /// first.
  void keep(PathEnd ending);
  void keep_waiting(const Instruction& at, std::span<const Value> values, Returns returns);
  void keep_inner(std::uint32_t inner_way, Returns returns);

 private:
  /// A stretch of one of the pools, which move as they grow.
  struct Slice {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    [[nodiscard]] std::uint32_t size() const { return end - begin; }
  };
  struct Write {
    std::uint32_t cell;
    Value old;
    Value value;
  };
  struct Meeting;
  struct Way {
    Slice writes;
    Slice path;
    Slice log;
    PathEnd ending = PathEnd::done;
    std::uint32_t child = 0;
    std::uint32_t rounds = 0;   // How often it was resumed.
    std::uint64_t lineage = 0;  // Equal for ways that were reached by the same matches in another order.

    const Instruction* at = nullptr;  // Where it waits: an offer, an accept, or an inner meeting.
    Slice returns;
    Slice values;  // Of an offer.
    Slice leaves;  // The ways in it that wait at an offer or accept.
    const Meeting* inner = nullptr;
    Slice members;  // Of the group in the inner meeting.
  };
  /// One wait of one member of a group.
  struct Party {
    std::uint32_t group;
    std::uint32_t member;
    std::uint32_t leaf;
    std::uint32_t link;
    bool offers;
  };
  struct Group {
    Slice members;
    Slice parties;              // Empty once it has finished.
    std::uint64_t offered = 0;  // Bit `n % 64` for each link `n`.
    std::uint64_t accepted = 0;
    std::uint64_t signature = 0;
    std::uint32_t way = no_way;  // What it is to the outside, if anything.
  };
  struct Meeting {
    const Instruction* at = nullptr;
    bool enclosed = false;
    std::vector<Group> groups;
    std::size_t singles = 0;  // The first groups are the children's own ways.
  };
  struct Collector {
    Mark base;
    Ids* ways;
    std::uint32_t child;
    std::uint32_t rounds;
    std::uint64_t lineage;
  };
  struct Message {
    Slice values;
    std::uint64_t signature;
  };
  /// Objects that keep their memory from one step to the next.
  template <class Object>
  struct Reused {
    std::vector<std::unique_ptr<Object>> objects;
    std::size_t used = 0;
    Object& take() {
      if (used == objects.size()) objects.push_back(std::make_unique<Object>());
      return *objects[used++];
    }
  };
  class Combinations;
  class Multicast;

  static constexpr std::uint32_t no_way = UINT32_MAX;
  static constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
    const std::uint64_t product = (a * 0xD6E8FEB86659FD93 + b + 1) * 0x9E3779B97F4A7C15;
    return product ^ product >> 32;
  }
  template <class Item, class Items>
  static Slice append(std::vector<Item>& pool, const Items& items) {
    const auto begin = static_cast<std::uint32_t>(pool.size());
    for (const auto& item : items) pool.push_back(item);
    return {begin, static_cast<std::uint32_t>(pool.size())};
  }
  /// Valid until `ids_` grows.
  [[nodiscard]] std::span<const std::uint32_t> ids(Slice slice) const {
    return {ids_.data() + slice.begin, slice.size()};
  }

  // Ways.
  Ids& new_ids(std::size_t size = 0, std::uint32_t value = 0);
  /// These two complete the newest way with what the store has done since the base.
  std::uint32_t capture(Mark base);
  void collect(const Collector& collector);
  void explore(const Instruction* from, Slice returns, const Collector& collector);
  std::uint32_t merge(const Meeting& meeting, Slice members);
  bool join_paths(Slice members);
  bool join_writes(const Way& way);
  void append_log(const Way& way);
  bool overflows(const Meeting& meeting);

  // Matching.
  void add_group(Meeting& meeting, Slice members);
  void close(Meeting& meeting, std::size_t first_new);
  /// Whether two parties can be in one match: they are different members of a group, or of groups with no
  /// child in common.
  [[nodiscard]] bool fit(const Meeting& meeting, const Party& a, const Party& b) const;
  /// Counts `digits` up, each from `first[i]` to below `first[i + 1]`. False once they have gone round.
  static bool advance(Ids& digits, const Ids& first);
  void match_pairs(Meeting& meeting, Slice senders, Slice receivers);
  void match_many(Meeting& meeting, std::uint32_t newest);
  void match(Meeting& meeting, std::span<const std::uint32_t> parties);
  void resume(std::uint32_t id, std::uint32_t leaf, const Message& message, Ids& results);
  void resume_inner(const Way& way, std::uint32_t leaf, const Message& message, const Collector& collector);

  // Parallel composition.
  void combine(const Meeting& meeting, Ids& results);

  const Model& model_;
  const CellMap& map_;
  Terms& terms_;
  Store& store_;
  Interpreter& interpreter_;

  const Collector* collector_ = nullptr;
  std::uint32_t depth_ = 0;
  std::uint32_t resuming_ = 0;
  bool overflowed_ = false;
  bool has_multicast_;

  std::vector<Way> ways_;
  std::vector<Write> writes_;
  std::vector<Value> values_;
  std::vector<Note> notes_;
  std::vector<const Instruction*> returns_;
  std::vector<Party> parties_;
  Ids ids_;
  Reused<Ids> lists_;
  Reused<Meeting> meetings_;
};

}  // namespace trawl
