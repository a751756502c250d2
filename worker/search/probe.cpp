#include "worker/search/nested_search.hpp"

namespace trawl {
namespace {

/// Colours of nodes by their hashes. A collision only makes the probe miss something.
class Colours {
 public:
  [[nodiscard]] Colour of(Word hash) { return Colour(slot(hash) & 3); }
  void prefetch(Word hash) const { __builtin_prefetch(&slots_[hash >> 2 & (slots_.size() - 1)]); }
  void paint(Word hash, Colour colour) {
    count_ += std::exchange(slot(hash), (hash & ~Word{3}) | static_cast<Word>(colour)) == 0;
    if (count_ <= slots_.size() / 2) return;
    for (const Word entry : std::exchange(slots_, std::vector<Word>(2 * slots_.size()))) {
      if (entry != 0) slot(entry) = entry;
    }
  }
  /// With the room that the next growth needs.
  [[nodiscard]] std::size_t memory_bytes() const { return 3 * slots_.size() * sizeof(Word); }

 private:
  Word& slot(Word hash) {
    for (Word at = hash >> 2;; ++at) {
      Word& entry = slots_[at & (slots_.size() - 1)];
      if (entry == 0 || (entry ^ hash) < 4) return entry;
    }
  }

  std::vector<Word> slots_ = std::vector<Word>(1024);
  std::size_t count_ = 0;
};

}  // namespace

std::unique_ptr<Scout> make_probe(const Job& job, Stepper& stepper, std::uint64_t seed,
                                  std::size_t max_bytes) {
  const Descent descent{
      .order = seed == 0 ? Descent::forwards : Descent::shuffled, .seed = seed, .max_bytes = max_bytes};
  return std::make_unique<NestedSearch<Colours>>(job, stepper, descent);
}

}  // namespace trawl
