#include "worker/eval/value_bytes.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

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

constexpr auto short_values = [] {
  std::array<Value, long_integer> values;
  for (std::uint32_t code = 0; code < values.size(); ++code) {
    const std::uint32_t symbol = code - short_symbol;
    values[code] = code < short_symbol ? Value::small(code - integer_bias)
                                       : Value::symbol(symbol / 4, static_cast<Sort>(symbol % 4));
  }
  return values;
}();

// Cells mix integers and symbols in no pattern, so a table is faster than a test of which it is.
constexpr std::uint64_t table_place(Value value) { return value.bits() + 2 * integer_bias; }
constexpr auto short_codes = [] {
  std::array<std::uint8_t, table_place(short_values.back()) + 1> codes{};
  codes.fill(long_integer);
  for (std::uint32_t code = 0; code < short_values.size(); ++code)
    codes[table_place(short_values[code])] = code;
  return codes;
}();

std::uint64_t take_number(const std::uint8_t*& at) {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const std::uint8_t byte = *at++;
    number |= std::uint64_t{byte & 127U} << shift;
    if (byte < 128) return number;
  }
}

/// Passes one value without making its term. Returns its bits if it is a small integer.
std::optional<Word> pass_value(const std::uint8_t*& at) {
  const std::uint8_t code = *at++;
  if (code < long_integer)
    return code < short_symbol ? std::optional(short_values[code].bits()) : std::nullopt;
  if (code != new_term) {
    const std::uint64_t number = take_number(at);
    return code == long_integer ? std::optional(number ^ -(number & 1)) : std::nullopt;
  }
  const bool raw = has_raw_parts(static_cast<TermKind>(*at++ >> 2));
  for (std::uint64_t left = take_number(at); left > 0; --left) {
    if (raw) {
      take_number(at);
    } else {
      pass_value(at);
    }
  }
  return std::nullopt;
}

}  // namespace

// Other constants than small integers count as none, which only makes more covers be tried.
void read_pins(const Word* node, std::vector<Word>& pins) {
  const NodeFormat format;
  const std::size_t after_key = 1 + format.key(node).size();
  pins.clear();
  if (after_key == format.size(node)) return;
  const auto* at = reinterpret_cast<const std::uint8_t*>(node + after_key);
  pins.resize(Value::from_bits(pass_value(at).value_or(0)).as_small());
  for (Word& pin : pins) {
    const std::optional<Word> bits = pass_value(at);
    pin = bits ? *bits | 1 : 0;
  }
}

void ValueWriter::make_room(std::size_t count) {
  const std::size_t size = at_ - reinterpret_cast<std::uint8_t*>(out_->begin());
  out_->end_at(out_->begin() + (size + sizeof(Word) - 1) / sizeof(Word));
  out_->room(count / sizeof(Word) + 1);
  at_ = reinterpret_cast<std::uint8_t*>(out_->begin()) + size;
  limit_ = reinterpret_cast<std::uint8_t*>(out_->begin() + out_->capacity());
}

void ValueWriter::write(std::span<const Value> values) {
  reserve(values.size());
  std::uint8_t* at = at_;
  for (const Value& value : values) {
    const std::uint64_t place = table_place(value);
    if (place < short_codes.size() && short_codes[place] != long_integer) [[likely]] {
      *at++ = short_codes[place];
    } else {
      at_ = at;
      write_rare(value);
      reserve(values.data() + values.size() - &value);
      at = at_;
    }
  }
  at_ = at;
}

void ValueWriter::write_number(std::uint64_t number) {
  reserve(10);
  for (; number >= 128; number >>= 7) *at_++ = number | 128;
  *at_++ = number;
}

void ValueWriter::write_rare(Value value) {
  reserve(2);
  if (value.is_small()) {
    *at_++ = long_integer;
    return write_number(value.bits() ^ static_cast<std::uint64_t>(value.as_small() >> 63));
  }
  if (!value.is_term()) {
    *at_++ = long_symbol;
    return write_number(value.bits() >> 2);
  }
  const Term& term = value.term();
  if (term.walk == walk_) {
    *at_++ = known_term;
    return write_number(term.note.as_small());
  }
  *at_++ = new_term;
  *at_++ = static_cast<int>(term.kind) << 2 | static_cast<int>(term.sort);
  write_number(term.size);
  if (has_raw_parts(term.kind)) {
    for (const Value part : term.parts()) write_number(part.bits());
  } else {
    write(term.parts());
  }
  term.walk = walk_;
  term.note = Value::small(terms_++);
}

void ValueWriter::align() {
  reserve(sizeof(Word));
  std::memset(at_, 0, sizeof(Word));
  at_ += (limit_ - at_) % sizeof(Word);
  out_->end_at(reinterpret_cast<Word*>(at_));
}

void ValueReader::begin(const Word* words) {
  start_ = at_ = reinterpret_cast<const std::uint8_t*>(words);
  symbols_ = 0;
  known_.clear();
}

void ValueReader::align() { at_ += (start_ - at_) & (sizeof(Word) - 1); }

void ValueReader::read(std::span<Value> values) {
  const std::uint8_t* at = at_;
  std::uint8_t highest = 0;
  for (Value& value : values) {
    const std::uint8_t code = *at++;
    if (code < short_values.size()) [[likely]] {
      value = short_values[code];
      highest = std::max(highest, code);
    } else {
      at_ = at;
      value = read_rare(code);
      at = at_;
    }
  }
  at_ = at;
  symbols_ = std::max(symbols_, symbols_end(short_values[highest]));
}

std::uint64_t ValueReader::read_number() { return take_number(at_); }

Value ValueReader::read_rare(std::uint8_t code) {
  if (code == new_term) return read_term();
  if (code == known_term) return known_[read_number()];
  if (code == long_integer) {
    const std::uint64_t number = read_number();
    return Value::from_bits(number ^ -(number & 1));
  }
  const Value symbol = Value::from_bits(read_number() << 2 | 3);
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
