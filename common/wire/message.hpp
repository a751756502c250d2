#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/node/word_buffer.hpp"

namespace trawl {

/// The message with its segment table, as `read_message` takes it.
WordBuffer to_words(capnp::MessageBuilder& message);

/// Limits that grow with the message: a large one passes, and a small one cannot pose as huge.
capnp::ReaderOptions reader_options(std::size_t words);

/// Throws Failure.
[[noreturn]] void fail_to_decode(std::string_view cause);

/// The message that `fill(Root::Builder)` writes.
template <class Root, class Fill>
WordBuffer write_message(const Fill& fill) {
  capnp::MallocMessageBuilder message;
  fill(message.initRoot<Root>());
  return to_words(message);
}

/// Returns `use(Root::Reader)`. Cap'n Proto checks lazily, so all reading belongs inside `use`, where its
/// errors become Failure. Nothing is copied: readers point into `words`.
template <class Root, class Use>
decltype(auto) read_message(std::span<const Word> words, const Use& use) {
  if (words.empty()) fail_to_decode("it is empty");
  try {
    capnp::FlatArrayMessageReader message({reinterpret_cast<const capnp::word*>(words.data()), words.size()},
                                          reader_options(words.size()));
    return use(message.getRoot<Root>());
  } catch (const kj::Exception& error) {
    fail_to_decode(error.getDescription().cStr());
  }
}

/// Unlike the implicit conversions, these two keep NUL bytes.
inline capnp::Text::Reader to_text(const std::string& text) { return {text.c_str(), text.size()}; }
inline std::string from_text(capnp::Text::Reader text) { return {text.begin(), text.size()}; }

/// The enumerator numbered `raw`, in an enumeration that ends with `last`.
template <class Enum>
Enum read_enum(std::uint8_t raw, Enum last) {
  if (raw > static_cast<std::uint8_t>(last)) fail_to_decode("it names an unknown kind");
  return static_cast<Enum>(raw);
}

/// Fills a list of numbers from as many numbers or ids.
template <class List, class Values>
void write_numbers(List list, const Values& values) {
  unsigned index = 0;
  for (const auto value : values) list.set(index++, static_cast<decltype(list[0])>(value));
}

template <class Value, class List>
std::vector<Value> read_numbers(List list) {
  std::vector<Value> values;
  values.reserve(list.size());
  for (const auto number : list) values.push_back(static_cast<Value>(number));
  return values;
}

/// Fills a list of structs from as many rows, with `write(builder, row)`.
template <class List, class Rows, class Write>
void write_each(List list, const Rows& rows, const Write& write) {
  unsigned index = 0;
  for (const auto& row : rows) write(list[index++], row);
}

/// The vector of `read(reader)` over a list.
template <class List, class Read>
auto read_each(List list, const Read& read) {
  std::vector<decltype(read(list[0]))> rows;
  rows.reserve(list.size());
  for (const auto element : list) rows.push_back(read(element));
  return rows;
}

}  // namespace trawl
