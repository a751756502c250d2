#include "worker/conformance/state_set.hpp"

#include <algorithm>
#include <string_view>

#include "worker/conformance/step_runner.hpp"

namespace trawl::conformance {
namespace {

/// A state is compared with this many of the latest that could cover it. To miss a cover only costs room.
constexpr std::size_t most_covers = 64;

std::size_t hash_words(std::span<const Word> words) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(words.data()), words.size_bytes()});
}

bool is_constant(const Word* record) { return *record != 0; }

}  // namespace

void StateSet::index_all() {
  for (; indexed_ < size(); ++indexed_) {
    const Word* state = (*this)[indexed_];
    by_words_.emplace(hash_words(NodeFormat{}.words(state)), indexed_);
    ++count_by_key_[hash_words(NodeFormat{}.key(state))];
    if (is_constant(record(indexed_))) continue;
    std::vector<std::uint32_t>& alike = symbolic_by_key_[hash_words(NodeFormat{}.key(state))];
    if (alike.size() == most_covers) alike.erase(alike.begin());
    alike.push_back(indexed_);
  }
}

std::uint32_t StateSet::add(const Word* record, StepRunner& runner) {
  const Word* state = record + 1;
  constexpr NodeFormat format;
  std::uint32_t rank = 0;
  if (!empty()) {
    index_all();
    for (auto [same, end] = by_words_.equal_range(hash_words(format.words(state))); same != end; ++same) {
      if (std::ranges::equal(format.words((*this)[same->second]), format.words(state))) return same->second;
    }
    const std::size_t key = hash_words(format.key(state));
    rank = count_by_key_[key];
    const auto alike = symbolic_by_key_.find(key);
    if (alike != symbolic_by_key_.end()) {
      const auto covers = [&](const Word* wide, const Word* narrow) {
        return std::ranges::equal(format.key(wide), format.key(narrow)) && runner.covers(wide, narrow);
      };
      for (const std::uint32_t other : alike->second) {
        if (covers((*this)[other], state)) return other;
      }
      std::erase_if(alike->second, [&](std::uint32_t other) {
        return entries_[other].covered = !is_constant(record) && covers(state, (*this)[other]);
      });
    }
  }
  open_.emplace_back(rank, size());
  std::ranges::push_heap(open_, std::greater{});
  entries_.push_back({words_.size(), false});
  words_.append({record, length(record)});
  return size() - 1;
}

std::optional<std::uint32_t> StateSet::take_open() {
  while (!open_.empty()) {
    std::ranges::pop_heap(open_, std::greater{});
    const std::uint32_t index = open_.back().second;
    open_.pop_back();
    if (!is_covered(index)) return index;
  }
  return std::nullopt;
}

void StateSet::clear() {
  open_.clear();
  words_.clear();
  entries_.clear();
  if (indexed_ == 0) return;
  indexed_ = 0;
  by_words_ = {};
  symbolic_by_key_ = {};
  count_by_key_ = {};
}

}  // namespace trawl::conformance
