#include <algorithm>
#include <array>
#include <random>

#include "tests/fuzz/targets.hpp"

namespace trawl::fuzz {
namespace {

constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
constexpr std::string_view digits = "0123456789";

constexpr auto edge_numbers = std::to_array<std::string_view>({"0",
                                                               "1",
                                                               "2",
                                                               "-1",
                                                               "32",
                                                               "64",
                                                               "255",
                                                               "256",
                                                               "65536",
                                                               "2147483647",
                                                               "2147483648",
                                                               "-2147483648",
                                                               "4294967295",
                                                               "4294967296",
                                                               "9223372036854775807",
                                                               "-9223372036854775808",
                                                               "18446744073709551615",
                                                               "99999999999999999999999",
                                                               "0.5",
                                                               "1e999",
                                                               "08",
                                                               "0x"});

/// Picks parts of a text at random. Each is a view into it, and may be empty.
class Picker {
 public:
  explicit Picker(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string_view run_of(std::string_view text, std::string_view characters) {
    const std::size_t at = text.find_first_of(characters, below(text.size() + 1));
    if (at == std::string_view::npos) return text.substr(text.size());
    text.remove_prefix(text.find_last_not_of(characters, at) + 1);
    return text.substr(0, text.find_first_not_of(characters));
  }

  /// From after one of `marks` up to and with another.
  std::string_view between(std::string_view text, std::string_view marks) {
    const std::size_t before = text.find_first_of(marks, below(text.size() + 1));
    text.remove_prefix(before == std::string_view::npos ? text.size() : before + 1);
    std::size_t length = 0;
    do length = std::min(text.find_first_of(marks, length), text.size() - 1) + 1;
    while (below(3) == 0);
    return text.substr(0, length);
  }

  /// What a pair of brackets or quotes holds.
  std::string_view enclosed(std::string_view text, char open, char close) {
    const std::size_t before = text.find(open, below(text.size() + 1));
    text.remove_prefix(before == std::string_view::npos ? text.size() : before + 1);
    std::size_t length = 0;
    for (int depth = 0; length < text.size() && (text[length] != close || depth-- > 0); ++length)
      depth += text[length] == open ? 1 : 0;
    return text.substr(0, length);
  }

 private:
  std::minstd_rand random_;
};

}  // namespace

std::string mutated(std::string_view text, std::string_view donor, unsigned seed) {
  Picker pick(seed);
  const auto with = [&](std::string_view old, std::string_view replacement) {
    return std::string(text).replace(old.data() - text.data(), old.size(), replacement);
  };
  constexpr auto pairs = std::to_array<std::string_view>({"()", "{}", "[]", "\"\"", "''", "><"});
  constexpr auto ends = std::to_array<std::string_view>({"\n", "\n", ";", " ", ">", ",)"});
  const std::string_view pair = pairs[pick.below(pairs.size())];
  const std::string_view marks = ends[pick.below(ends.size())];
  switch (pick.below(8)) {
    case 0:
    case 1: return with(pick.run_of(text, letters), pick.run_of(donor, letters));
    case 2: return with(pick.run_of(text, digits), edge_numbers[pick.below(edge_numbers.size())]);
    case 3: return with(pick.enclosed(text, pair[0], pair[1]), pick.enclosed(donor, pair[0], pair[1]));
    case 4: return with(pick.between(text, marks), "");
    case 5: return with(pick.between(text, marks), pick.between(donor, marks));
    default: return with(pick.between(text, marks).substr(0, 0), pick.between(donor, marks));
  }
}

}  // namespace trawl::fuzz
