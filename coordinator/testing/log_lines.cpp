#include "coordinator/testing/log_lines.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace trawl::testing {
namespace {

[[noreturn]] void cannot_read() { throw BadLog{"cannot read: " + std::generic_category().message(errno)}; }

}  // namespace

LogLines::LogLines(const std::string& path)
    : file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_) cannot_read();
}

bool LogLines::fill() {
  constexpr std::size_t block = std::size_t{1} << 16;
  buffer_.erase(0, std::exchange(begin_, 0));
  const std::size_t size = buffer_.size();
  buffer_.resize(size + block);
  ssize_t got = read(file_.number(), buffer_.data() + size, block);
  while (got < 0 && errno == EINTR) got = read(file_.number(), buffer_.data() + size, block);
  if (got < 0) cannot_read();
  buffer_.resize(size + got);
  return got > 0;
}

std::optional<std::string_view> LogLines::next() {
  if (begin_ == buffer_.size() && !fill()) return std::nullopt;
  if (after_return_ && buffer_[begin_] == '\n' && ++begin_ == buffer_.size() && !fill()) return std::nullopt;
  ++number_;
  std::size_t length = 0;
  do {
    const auto start = buffer_.begin() + static_cast<std::ptrdiff_t>(begin_);
    length = std::find_if(start + static_cast<std::ptrdiff_t>(length), buffer_.end(),
                          [](char letter) { return letter == '\n' || letter == '\r' || letter == '\0'; }) -
             start;
    if (length > longest) throw BadLog{"the line is longer than 1 MiB"};
  } while (begin_ + length == buffer_.size() && fill());

  std::string_view line(buffer_.data() + begin_, length);
  begin_ += length;
  if (begin_ < buffer_.size()) {
    if (buffer_[begin_] == '\0')
      throw BadLog{"a zero byte: the log must be text in UTF-8, not UTF-16 or compressed"};
    after_return_ = buffer_[begin_++] == '\r';
  }
  if (number_ == 1 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  return line;
}

}  // namespace trawl::testing
