#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/source/sources.hpp"

// The limits that all inputs share. docs/limits.md lists them with those of single languages.
namespace trawl {

/// Of expressions, formulas, statements, types and macros, as they are written.
inline constexpr std::uint32_t max_code_nesting = 1000;
/// Of code once its routines are written out, and of Clang's trees, where each `else if` is a level.
inline constexpr std::uint32_t max_expanded_nesting = 3000;
/// Of machines, fragments, elements, settings and includes. What is inside costs once for each level.
inline constexpr std::uint32_t max_structure_nesting = 200;
/// Of a list that is searched from its start: parameters, fields, formulas, attributes, included files.
inline constexpr std::size_t max_list_length = 10'000;
/// Of a file, and of what includes, macros or inlines give.
inline constexpr std::size_t max_tokens = 4'000'000;
/// Of the scalar values in all variables of a model.
inline constexpr std::uint64_t max_values = 1 << 20;

/// Refuses a `depth` above `limit`. `things` is a plural.
inline void check_nesting(std::size_t depth, std::uint32_t limit, std::string_view things,
                          const Sources& sources, Position position) {
  if (depth > limit)
    sources.fail(position, std::string(things) + " are nested more than " + std::to_string(limit) + " deep");
}

/// Refuses a `count` above `limit`. `things` is a plural.
inline void check_count(std::size_t count, std::size_t limit, std::string_view things, const Sources& sources,
                        Position position) {
  if (count > limit) sources.fail(position, "more than " + std::to_string(limit) + ' ' + std::string(things));
}

/// One more level of recursion, for as long as it lives.
class Nesting {
 public:
  Nesting(std::uint32_t& depth, const Sources& sources, Position position,
          std::string_view things = "statements or expressions", std::uint32_t limit = max_code_nesting)
      : depth_(&depth) {
    check_nesting(depth + 1, limit, things, sources, position);
    ++depth;
  }
  ~Nesting() { --*depth_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  std::uint32_t* depth_;
};

}  // namespace trawl
