#include "worker/search/swarm.hpp"

#include <bit>
#include <unordered_set>

#include "partition/pages.hpp"
#include "worker/search/nested_search.hpp"

namespace trawl {
namespace {

constexpr const char* small_counter = "swarm.searches with room to spare";
constexpr const char* seen_counter = "swarm.sample seen";
constexpr const char* total_counter = "swarm.sample estimated";

/// The hashes on a search's stack. They leave in the reverse order of their coming, so chains need no search.
class StackSet {
 public:
  [[nodiscard]] bool contains(Word hash) const {
    for (std::size_t at = heads_[hash & mask]; at != 0; at = entries_[at - 1].next) {
      if (entries_[at - 1].hash == hash) return true;
    }
    return false;
  }
  void push(Word hash) {
    entries_.push_back({hash, std::exchange(heads_[hash & mask], entries_.size() + 1)});
  }
  void pop_if_on_top(Word hash) {
    if (entries_.empty() || entries_.back().hash != hash) return;
    heads_[hash & mask] = entries_.back().next;
    entries_.pop_back();
  }
  [[nodiscard]] std::size_t memory_bytes() const { return entries_.capacity() * sizeof(Entry); }

 private:
  static constexpr Word mask = (1 << 15) - 1;
  struct Entry {
    Word hash;
    std::size_t next;
  };
  std::vector<std::uint32_t> heads_ = std::vector<std::uint32_t>(mask + 1);
  std::vector<Entry> entries_;
};

/// Holzmann's bitstate hashing, with a node's bits in one word so that it costs one cache miss. The fuller
/// the table, the more new nodes pass for seen; the salt decides which.
class BitColours {
 public:
  BitColours(int bits, Word salt, bool cycles, Word sample_mask)
      : shift_(64 - (bits - 6)), salt_(salt), sample_mask_(sample_mask) {
    table_.grow(std::size_t{1} << (bits - 3));
    if (cycles) stack_.emplace();
  }

  [[nodiscard]] Colour of(Word hash) const {
    const Word key = salted(hash);
    const Word word = *word_of(key);
    if ((~word & pair(key)) != 0) return Colour::white;
    if (!stack_) return Colour::done;
    if (stack_->contains(hash)) return Colour::on_stack;
    return (~word & pair(key >> 12)) != 0 ? Colour::done : Colour::red;
  }
  void prefetch(Word hash) const { __builtin_prefetch(word_of(salted(hash))); }
  void paint(Word hash, Colour colour) {
    const Word key = salted(hash);
    if (colour == Colour::on_stack) {
      *word_of(key) |= pair(key);
      ++count_;
      if ((hash >> 20 & sample_mask_) == 0) sample_.push_back(hash);
      if (stack_) stack_->push(hash);
    } else if (stack_) {
      if (colour == Colour::red) *word_of(key) |= pair(key >> 12);
      stack_->pop_if_on_top(hash);
    }
  }

  [[nodiscard]] std::size_t memory_bytes() const {
    return table_.size() + (stack_ ? stack_->memory_bytes() : 0);
  }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// The same nodes are sampled whatever the salt.
  [[nodiscard]] const std::vector<Word>& sample() const { return sample_; }

 private:
  [[nodiscard]] Word salted(Word hash) const { return mix(hash ^ salt_, 0x9E3779B97F4A7C15); }
  [[nodiscard]] Word* word_of(Word key) const {
    return reinterpret_cast<Word*>(table_.data()) + (key >> shift_);
  }
  static Word pair(Word key) { return Word{1} << (key & 63) | Word{1} << (key >> 6 & 63); }

  Pages table_;
  int shift_;
  Word salt_;
  Word sample_mask_;
  std::uint64_t count_ = 0;
  std::optional<StackSet> stack_;
  std::vector<Word> sample_;
};

/// A round is a shallow search and a deep one. Each round has four times the table of the one before, up to
/// half of the lane's memory.
class Swarm final : public Scout {
 public:
  Swarm(const Job& job, Stepper& stepper, std::uint64_t seed, std::size_t max_bytes)
      : job_(job),
        stepper_(stepper),
        symbolic_(node_format(job.model).symbolic()),
        max_bytes_(max_bytes),
        round_(std::max<std::int64_t>(swarm_of(job.options)->arguments.at(0), 1)),
        last_round_(swarm_of(job.options)->arguments.at(1)),
        random_(seed) {}

  Outcome advance(Results& results) override {
    if (!search_) begin(results);
    const Outcome outcome = search_->advance(results);
    if (outcome == Outcome::found) return outcome;
    // A symbolic step costs hundreds of concrete ones.
    const bool spent = symbolic_ && search_->colours().count() > std::uint64_t{1} << (bits() - 9);
    if (outcome == Outcome::going && !spent) return outcome;

    const bool small = search_->uncut() && search_->colours().count() < std::uint64_t{1} << (bits() - 3);
    if (small) ++results.counters[small_counter];
    estimate(results);
    search_.reset();
    round_ += deep_;
    deep_ = !deep_;
    return last_round_ != 0 && (small || round_ > last_round_) ? Outcome::given_up : Outcome::going;
  }

  [[nodiscard]] std::size_t memory_bytes() const override { return search_ ? search_->memory_bytes() : 0; }

 private:
  [[nodiscard]] int bits() const {
    return static_cast<int>(std::min<std::int64_t>(14 + 2 * round_, std::bit_width(max_bytes_) + 1));
  }

  void begin(Results& results) {
    ++results.counters["swarm.searches"];
    // Most searches shuffle. A fixed order starves some machines, and so reaches states that shuffling seldom
    // does.
    const std::uint64_t draw = random_() % 6;
    const Descent descent{
        .order = draw < 2 ? Descent::Order(draw) : Descent::shuffled,
        .seed = random_(),
        .max_bytes = max_bytes_,
        .max_depth = std::size_t{1} << (deep_ ? std::min(bits() - 2, 20) : 6 + random_() % (bits() / 2 - 5)),
        .alone = true};
    const Word mask = (Word{1} << (symbolic_ ? 0 : bits() - 14)) - 1;
    if (std::exchange(sample_mask_, mask) != mask)
      std::erase_if(seen_, [&](Word hash) { return (hash >> 20 & mask) != 0; });
    search_.emplace(job_, stepper_, descent, bits(), random_(), job_.model.recurrence != none<PredicateId>,
                    mask);
  }

  /// Capture and recapture, by Chapman's formula. All searches favour the states near the start, so it errs
  /// high.
  void estimate(Results& results) {
    constexpr std::size_t largest_sample = 1 << 17;
    const std::vector<Word>& sample = search_->colours().sample();
    const std::uint64_t before = seen_.size();
    if (before > largest_sample) return;
    seen_.insert(sample.begin(), sample.end());
    if (before == 0 || sample.empty()) return;
    const std::uint64_t again = before + sample.size() - seen_.size();
    results.counters[seen_counter] = seen_.size();
    results.counters[total_counter] = (before + 1) * (sample.size() + 1) / (again + 1) - 1;
  }

  const Job& job_;
  Stepper& stepper_;
  bool symbolic_;
  std::size_t max_bytes_;
  std::int64_t round_;
  std::int64_t last_round_;
  bool deep_ = false;
  std::mt19937_64 random_;
  std::optional<NestedSearch<BitColours>> search_;
  Word sample_mask_ = 0;
  std::unordered_set<Word> seen_;
};

}  // namespace

std::unique_ptr<Scout> make_swarm(const Job& job, Stepper& stepper, std::uint64_t seed,
                                  std::size_t max_bytes) {
  return std::make_unique<Swarm>(job, stepper, seed, max_bytes);
}

bool looks_small(const Results& results) { return results.counters.contains(small_counter); }

std::optional<double> estimated_coverage(const Results& results) {
  const auto total = results.counters.find(total_counter);
  if (total == results.counters.end() || total->second == 0) return std::nullopt;
  return std::min(
      1.0, static_cast<double>(results.counters.at(seen_counter)) / static_cast<double>(total->second));
}

}  // namespace trawl
