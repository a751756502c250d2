#include "storage/sealed_file.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <array>
#include <bit>
#include <cstring>

namespace trawl {
namespace {

static_assert(std::endian::native == std::endian::little, "stored and sent words are little-endian");

constexpr std::array<char, 8> magic{'t', 'r', 'a', 'w', 'l', '\r', '\n', '\0'};

struct Header {
  std::array<char, 8> magic;
  Word format;
  Word checksum;
};

/// The format is the seed, so that damage to it is not taken for another format.
Word checksum(std::string_view body, Word format) {
  return XXH3_64bits_withSeed(body.data(), body.size(), format);
}

template <class Element>
std::string_view bytes_of(std::span<const Element> elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size_bytes()};
}

}  // namespace

void write_sealed(const std::filesystem::path& path, std::span<const Word> words, Durability durability) {
  const Header header{magic, store_format, checksum(bytes_of(words), store_format)};
  replace_file(path, {bytes_of(std::span(&header, 1)), bytes_of(words)}, durability);
}

std::optional<WordBuffer> read_sealed(const std::filesystem::path& path) {
  const std::optional<std::string> contents = file_contents(path);
  if (!contents) return std::nullopt;
  Header header{};
  std::string_view body = *contents;
  body.remove_prefix(body.copy(reinterpret_cast<char*>(&header), sizeof header));
  if (header.magic != magic || body.size() % sizeof(Word) != 0 ||
      header.checksum != checksum(body, header.format)) {
    throw DamagedFile(fmt::format("{} is damaged: its checksum is wrong", path.string()));
  }
  if (header.format != store_format) {
    throw Failure(fmt::format("{} has format {}, and this version of trawl reads only format {}",
                              path.string(), header.format, store_format));
  }
  WordBuffer words;
  const std::size_t count = body.size() / sizeof(Word);
  body.copy(reinterpret_cast<char*>(words.room(count)), body.size());
  words.end_at(words.begin() + count);
  return words;
}

}  // namespace trawl
