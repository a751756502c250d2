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
  /// Starts a run of values at the end of `out`. Until the last `align`, nothing else may use `out` or walk
  /// over terms.
  void begin(Terms& terms, WordBuffer& out) {
    out_ = &out;
    at_ = limit_ = reinterpret_cast<std::uint8_t*>(out.end());
    terms_ = 0;
    walk_ = terms.begin_walk();
  }
  void write(std::span<const Value> values);
  /// Pads to a whole word, and ends `out` there.
  void align();

 private:
  void reserve(std::size_t count) {
    if (static_cast<std::size_t>(limit_ - at_) < count) make_room(count);
  }
  void make_room(std::size_t count);
  void write_rare(Value value);
  void write_number(std::uint64_t number);

  WordBuffer* out_ = nullptr;
  std::uint8_t* at_ = nullptr;
  std::uint8_t* limit_ = nullptr;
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

/// The `Pins` of a symbolic node that was packed for `Merge::subsume`.
void read_pins(const Word* node, std::vector<Word>& pins);

}  // namespace trawl
