#include "common/term/terms.hpp"

#include <algorithm>
#include <cstring>
#include <new>

namespace trawl {
namespace {

constexpr std::size_t header_words = sizeof(Term) / sizeof(Value);
constexpr std::size_t block_words = 8192;

bool is_linear_kind(TermKind kind) {
  return kind == TermKind::big || kind == TermKind::ratio || kind == TermKind::sum || is_atom(kind) ||
         (kind >= TermKind::negation && kind <= TermKind::disjunction);
}

std::uint64_t hash_of(TermKind kind, std::span<const Value> parts) {
  const bool raw = has_raw_parts(kind);
  auto hash = static_cast<std::uint64_t>(kind) + 1;
  for (const Value part : parts) {
    hash = (hash * 31 + (raw ? part.bits() : part.hash())) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  }
  return hash;
}

void summarise(Term& term) {
  if (term.is_constant()) return;
  for (const Value part : term.parts()) {
    term.symbols_end = std::max(term.symbols_end, symbols_end(part));
    term.symbol_bits |= symbol_bits(part);
    if (part.is_term()) {
      term.depth = std::max(term.depth, part.term().depth);
      term.linear &= part.term().linear;
    } else if (!part.is_small()) {
      term.linear &= part.is_symbol() && part.sort() != Sort::text;
    }
  }
  ++term.depth;
}

}  // namespace

Terms::Terms() : table_(256) {}

void Terms::reset() {
  ++generation_;
  block_ = block_used_ = used_words_ = count_ = 0;
  stack_.clear();
}

Term* Terms::allocate(std::size_t parts) {
  const std::size_t words = header_words + parts;
  for (; block_ < blocks_.size() && block_used_ + words > blocks_[block_].size; ++block_) block_used_ = 0;
  if (block_ == blocks_.size()) {
    const std::size_t size = std::max(words, block_words);
    blocks_.push_back({std::make_unique<Value[]>(size), size});
  }
  Value* const place = blocks_[block_].words.get() + block_used_;
  block_used_ += words;
  used_words_ += words;
  return new (place) Term{};
}

void Terms::grow_table() {
  std::vector<Slot> larger(table_.size() * 2);
  const std::size_t mask = larger.size() - 1;
  for (const Slot& slot : table_) {
    if (slot.generation != generation_) continue;
    std::size_t at = slot.term->hash & mask;
    while (larger[at].term != nullptr) at = (at + 1) & mask;
    larger[at] = slot;
  }
  table_ = std::move(larger);
}

Value Terms::intern(TermKind kind, Sort sort, std::span<const Value> parts) {
  const std::uint64_t hash = hash_of(kind, parts);
  const std::size_t mask = table_.size() - 1;
  std::size_t at = hash & mask;
  for (; table_[at].generation == generation_; at = (at + 1) & mask) {
    const Term& known = *table_[at].term;
    if (known.hash == hash && known.kind == kind && std::ranges::equal(known.parts(), parts)) {
      return Value::of(&known);
    }
  }
  Term* const term = allocate(parts.size());
  term->kind = kind;
  term->sort = sort;
  term->linear = is_linear_kind(kind);
  term->size = static_cast<std::uint32_t>(parts.size());
  term->hash = hash;
  std::uninitialized_copy(parts.begin(), parts.end(), reinterpret_cast<Value*>(term + 1));
  summarise(*term);
  table_[at] = {term, generation_};
  if (++count_ * 2 > table_.size()) grow_table();
  return Value::of(term);
}

Value Terms::text(std::string_view characters) {
  if (characters.empty()) return {};
  const std::size_t base = stack_.size();
  stack_.push_back(Value::from_bits(characters.size()));
  stack_.resize(base + 1 + (characters.size() + sizeof(Value) - 1) / sizeof(Value));
  std::memcpy(static_cast<void*>(&stack_[base + 1]), characters.data(), characters.size());
  const Value result = intern(TermKind::text, Sort::text, std::span(stack_).subspan(base));
  stack_.resize(base);
  return result;
}

bool precedes(Value a, Value b) {
  if (a.is_term() != b.is_term()) return b.is_term();
  if (!a.is_term() || a.hash() != b.hash()) return a.hash() < b.hash();
  if (a == b) return false;
  const Term& left = a.term();
  const Term& right = b.term();
  if (left.kind != right.kind) return left.kind < right.kind;
  const bool raw = has_raw_parts(left.kind);
  return std::ranges::lexicographical_compare(left.parts(), right.parts(), [&](Value x, Value y) {
    return raw ? x.bits() < y.bits() : precedes(x, y);
  });
}

}  // namespace trawl
