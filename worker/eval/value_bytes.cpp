#include "worker/eval/value_bytes.hpp"

#include <algorithm>
#include <cstring>

namespace trawl {
namespace {

// The first byte of a value. Below `short_symbol`, it is an integer plus `integer_bias`.
constexpr std::int64_t integer_bias = 16;
constexpr std::uint8_t short_symbol = 120;  // Plus four times the number, plus the sort.
constexpr std::uint32_t short_symbols = 32;
constexpr std::uint8_t long_integer = short_symbol + 4 * short_symbols;
constexpr std::uint8_t long_symbol = long_integer + 1;
constexpr std::uint8_t known_term = long_integer + 2;
constexpr std::uint8_t new_term = long_integer + 3;  // Then its kind and sort, its size, and its parts.

}  // namespace

void ValueWriter::begin(Terms& terms) {
  size_ = 0;
  terms_ = 0;
  walk_ = terms.begin_walk();
}

void ValueWriter::reserve(std::size_t count) {
  if (size_ + count > bytes_.size()) [[unlikely]]
    bytes_.resize(2 * (size_ + count));
}

void ValueWriter::write(std::span<const Value> values) {
  reserve(values.size());
  std::uint8_t* at = bytes_.data() + size_;
  for (const Value& value : values) {
    const auto biased = static_cast<std::uint64_t>(value.as_small() + integer_bias);
    if (value.is_small() && biased < short_symbol) [[likely]] {
      *at++ = biased;
    } else if (value.is_symbol() && value.number() < short_symbols) {
      *at++ = short_symbol + 4 * value.number() + static_cast<int>(value.sort());
    } else {
      size_ = at - bytes_.data();
      write_rare(value);
      reserve(values.data() + values.size() - &value);
      at = bytes_.data() + size_;
    }
  }
  size_ = at - bytes_.data();
}

void ValueWriter::write_number(std::uint64_t number) {
  reserve(10);
  for (; number >= 128; number >>= 7) bytes_[size_++] = number | 128;
  bytes_[size_++] = number;
}

void ValueWriter::write_rare(Value value) {
  reserve(2);
  if (value.is_small()) {
    bytes_[size_++] = long_integer;
    return write_number(value.bits() ^ static_cast<std::uint64_t>(value.as_small() >> 63));
  }
  if (!value.is_term()) {
    bytes_[size_++] = long_symbol;
    return write_number(value.bits() >> 2);
  }
  const Term& term = value.term();
  if (term.walk == walk_) {
    bytes_[size_++] = known_term;
    return write_number(term.note.as_small());
  }
  bytes_[size_++] = new_term;
  bytes_[size_++] = static_cast<int>(term.kind) << 2 | static_cast<int>(term.sort);
  write_number(term.size);
  if (has_raw_parts(term.kind)) {
    for (const Value part : term.parts()) write_number(part.bits());
  } else {
    write(term.parts());
  }
  term.walk = walk_;
  term.note = Value::small(terms_++);
}

std::uint32_t ValueWriter::align() {
  reserve(sizeof(Word));
  std::memset(&bytes_[size_], 0, sizeof(Word));
  const std::size_t words = (size_ + sizeof(Word) - 1) / sizeof(Word);
  size_ = words * sizeof(Word);
  return words;
}

void ValueWriter::finish(WordBuffer& out) {
  const std::uint32_t words = align();
  Word* const target = out.room(words);
  std::memcpy(target, bytes_.data(), size_);
  out.end_at(target + words);
}

void ValueReader::begin(const Word* words) {
  start_ = at_ = reinterpret_cast<const std::uint8_t*>(words);
  symbols_ = 0;
  known_.clear();
}

void ValueReader::align() { at_ += (start_ - at_) & (sizeof(Word) - 1); }

void ValueReader::read(std::span<Value> values) {
  const std::uint8_t* at = at_;
  for (Value& value : values) {
    const std::uint8_t code = *at++;
    if (code < short_symbol) [[likely]] {
      value = Value::small(code - integer_bias);
    } else {
      at_ = at;
      value = read_rare(code);
      at = at_;
    }
  }
  at_ = at;
}

std::uint64_t ValueReader::read_number() {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const std::uint8_t byte = *at_++;
    number |= std::uint64_t{byte & 127U} << shift;
    if (byte < 128) return number;
  }
}

Value ValueReader::read_rare(std::uint8_t code) {
  if (code == new_term) return read_term();
  if (code == known_term) return known_[read_number()];
  if (code == long_integer) {
    const std::uint64_t number = read_number();
    return Value::from_bits(number ^ -(number & 1));
  }
  const Value symbol = code == long_symbol ? Value::from_bits(read_number() << 2 | 3)
                                           : Value::symbol((code - short_symbol) / 4,
                                                           static_cast<Sort>((code - short_symbol) % 4));
  symbols_ = std::max(symbols_, symbols_end(symbol));
  return symbol;
}

Value ValueReader::read_term() {
  const auto kind = static_cast<TermKind>(*at_ >> 2);
  const auto sort = static_cast<Sort>(*at_++ & 3);
  const std::size_t base = parts_.size();
  for (std::uint64_t left = read_number(); left > 0; --left) {
    Value part;
    if (has_raw_parts(kind)) {
      part = Value::from_bits(read_number());
    } else {
      read({&part, 1});
    }
    parts_.push_back(part);
  }
  known_.push_back(terms_.intern(kind, sort, std::span(parts_).subspan(base)));
  parts_.resize(base);
  return known_.back();
}

}  // namespace trawl
