#include "worker/solver/answer_cache.hpp"

#include <algorithm>

namespace trawl {
namespace {

constexpr std::size_t max_bytes = std::size_t{8} << 20;
constexpr std::size_t bytes_per_entry = 80;

/// The kinds of terms come after these.
enum Tag : std::uint8_t { small, symbol, bound, repeated, first_kind };

}  // namespace

AnswerCache::Entry& AnswerCache::entry(std::span<const Value> formulas) {
  key_.clear();
  symbols_.clear();
  walk_ = terms_.begin_walk();
  for (const Value formula : formulas) write(formula);
  if (bytes_ > max_bytes) {
    entries_.clear();
    bytes_ = 0;
  }
  const auto [place, added] = entries_.try_emplace(key_);
  if (added) bytes_ += key_.size() + bytes_per_entry;
  return place->second;
}

void AnswerCache::write_number(std::uint64_t number) {
  for (; number >= 128; number >>= 7) key_.push_back(static_cast<char>(number | 128));
  key_.push_back(static_cast<char>(number));
}

void AnswerCache::write(Value value) {
  const auto tagged = [&](int tag, std::uint64_t number) {
    write_number(tag << 2 | static_cast<int>(value.sort()));
    write_number(number);
  };
  if (value.is_small()) return tagged(small, value.as_small() < 0 ? ~value.bits() : value.bits());
  if (value.is_bound()) return tagged(bound, value.number());
  if (value.is_symbol()) {
    const std::size_t place = std::ranges::find(symbols_, value) - symbols_.begin();
    if (place == symbols_.size()) symbols_.push_back(value);
    return tagged(symbol, place);
  }
  const Term& term = value.term();
  if (term.walk == walk_) return tagged(repeated, term.note.as_small());
  term.walk = walk_;
  term.note = Value::small(static_cast<std::int64_t>(key_.size()));
  tagged(first_kind + static_cast<int>(term.kind), term.size);
  const bool raw = term.kind == TermKind::big || term.kind == TermKind::text;
  for (const Value part : term.parts()) raw ? write_number(part.bits()) : write(part);
}

}  // namespace trawl
