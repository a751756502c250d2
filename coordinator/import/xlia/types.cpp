#include "coordinator/import/xlia/types.hpp"

#include <algorithm>

namespace trawl::xlia {
namespace {

constexpr Primitive primitives[] = {
    {"bool", Sort::boolean},
    {"boolean", Sort::boolean},
    {"int", Sort::integer},
    {"integer", Sort::integer},
    {"uint", Sort::integer, Sign::not_negative},
    {"uinteger", Sort::integer, Sign::not_negative},
    {"pos_int", Sort::integer, Sign::positive},
    {"pos_integer", Sort::integer, Sign::positive},
    {"rat", Sort::rational},
    {"rational", Sort::rational},
    {"float", Sort::rational},
    {"double", Sort::rational},
    {"real", Sort::rational},
    {"urat", Sort::rational, Sign::not_negative},
    {"urational", Sort::rational, Sign::not_negative},
    {"ufloat", Sort::rational, Sign::not_negative},
    {"udouble", Sort::rational, Sign::not_negative},
    {"ureal", Sort::rational, Sign::not_negative},
    {"pos_rat", Sort::rational, Sign::positive},
    {"pos_rational", Sort::rational, Sign::positive},
    {"string", Sort::text},
    {"char", Sort::text},
    {"character", Sort::text},
};

}  // namespace

const Primitive* primitive(std::string_view name) {
  const auto* found = std::ranges::find(primitives, name, &Primitive::name);
  return found == std::end(primitives) ? nullptr : found;
}

std::optional<std::int64_t> Type::literal(std::string_view wanted) const {
  for (const auto& [spelling, value] : literals) {
    if (spelling == wanted) return value;
  }
  return std::nullopt;
}

}  // namespace trawl::xlia
