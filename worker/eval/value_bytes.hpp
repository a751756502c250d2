#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/node/word_buffer.hpp"
#include "common/term/terms.hpp"

namespace trawl {

/// Writes values as bytes that need no arena. A small integer or one of the first symbols takes one byte, and
/// a term that occurs again takes two. Values that are written alike give equal bytes.
class ValueWriter {
 public:
  /// Starts a new run of values. No other walk may come before `finish`.
  void begin(Terms& terms);
  void write(std::span<const Value> values);
  /// Pads to a whole word, and returns the number of words so far.
  std::uint32_t align();
  /// Appends the words to `out`.
  void finish(WordBuffer& out);

 private:
  void reserve(std::size_t count);
  void write_rare(Value value);
  void write_number(std::uint64_t number);

  std::vector<std::uint8_t> bytes_;
  std::size_t size_ = 0;
  std::uint64_t walk_ = 0;
  std::uint32_t terms_ = 0;
};

class ValueReader {
 public:
  explicit ValueReader(Terms& terms) : terms_(terms) {}

  void begin(const Word* words);
  void read(std::span<Value> values);
  void align();
  /// 1 more than the highest number of a symbol so far.
  [[nodiscard]] std::uint32_t symbols() const { return symbols_; }

 private:
  Value read_rare(std::uint8_t code);
  Value read_term();
  std::uint64_t read_number();

  Terms& terms_;
  const std::uint8_t* start_ = nullptr;
  const std::uint8_t* at_ = nullptr;
  std::uint32_t symbols_ = 0;
  std::vector<Value> known_;
  std::vector<Value> parts_;
};

}  // namespace trawl
