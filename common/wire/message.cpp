#include "common/wire/message.hpp"

#include <kj/io.h>

#include "common/errors.hpp"

namespace trawl {

WordBuffer to_words(capnp::MessageBuilder& message) {
  const std::size_t size = capnp::computeSerializedSizeInWords(message);
  WordBuffer words;
  kj::ArrayOutputStream stream({reinterpret_cast<kj::byte*>(words.room(size)), size * sizeof(Word)});
  capnp::writeMessage(stream, message);
  words.end_at(words.begin() + size);
  return words;
}

capnp::ReaderOptions reader_options(std::size_t words) {
  capnp::ReaderOptions options;
  options.traversalLimitInWords = 64 * words + 1024;  // Repeated reads of a field count again.
  return options;
}

void fail_to_decode(std::string_view cause) {
  throw Failure("a stored or received message is damaged: " + std::string(cause));
}

}  // namespace trawl
