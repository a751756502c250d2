#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/files.hpp"

namespace trawl::testing {

/// What is wrong with a log. The reader of lines knows where.
struct BadLog {
  std::string cause;
};

/// Reads a file of any size, or standard input if it is called "-". All of it throws BadLog.
class LogLines {
 public:
  explicit LogLines(const std::string& path);

  /// Without its line end or a byte-order mark. It lasts until the next call.
  std::optional<std::string_view> next();
  /// Of the last line given, from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }

  static constexpr std::size_t longest = std::size_t{1} << 20;

 private:
  bool fill();

  Descriptor file_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::uint64_t number_ = 0;
  bool after_return_ = false;
};

}  // namespace trawl::testing
