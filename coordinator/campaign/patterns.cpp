#include "coordinator/campaign/patterns.hpp"

#include <fmt/core.h>

#include <array>

#include "coordinator/export/words.hpp"

namespace trawl::campaign {
namespace {

/// P and Q stand for the conditions, A for `after`, and B for `before` or `until`. A scope includes its first
/// state but not its last. `bounded` says that the pattern holds from here up to the first B, if one ever
/// comes, and else for ever.
struct Pattern {
  std::string_view name;
  std::string_view global;
  std::string_view bounded;
};

// The patterns and scopes of Dwyer, Avrunin and Corbett, and two more for the long run.
constexpr std::array<Pattern, 7> patterns{{
    {"absence", "[] !P", "(!P W B)"},
    {"universality", "[] P", "(P W B)"},
    {"existence", "<> P", "(!B U (P && !B))"},
    {"response", "[] (P -> <> Q)", "((P -> (!B U (Q && !B))) W B)"},
    {"precedence", "(!P W Q)", "(!P W (Q || B))"},
    {"recurrence", "[] <> P", ""},
    {"persistence", "<> [] P", ""},
}};

const Pattern& pattern_of(const PropertyEntry& property, const Sources& sources) {
  std::vector<std::string> known;
  for (const Pattern& pattern : patterns) {
    if (pattern.name == property["pattern"]) return pattern;
    known.emplace_back(pattern.name);
  }
  sources.fail(property.positions.at("pattern"), "unknown pattern; there are " + joined(known, ", "));
}

std::string scoped(const Pattern& pattern, const PropertyEntry& property, const Sources& sources) {
  const bool after = property.fields.contains("after");
  const bool before = property.fields.contains("before");
  const bool until = property.fields.contains("until");
  if (before && until) sources.fail(property.positions.at("until"), "give 'before' or 'until', not both");
  if (!before && !until)
    return after ? fmt::format("(!A W (A && ({})))", pattern.global) : std::string(pattern.global);
  if (pattern.bounded.empty())
    sources.fail(property.positions.at("pattern"),
                 "this pattern has no end, so it takes no 'before' or 'until'");
  const std::string body =
      before ? fmt::format("((<> B) -> {})", pattern.bounded) : std::string(pattern.bounded);
  return after ? fmt::format("[] ((A && !B) -> {})", body) : body;
}

Statement from_pattern(const PropertyEntry& property, const Sources& sources) {
  const Pattern& pattern = pattern_of(property, sources);
  std::string shape = scoped(pattern, property, sources);
  Statement statement{Statement::Kind::formula};
  if (shape == "[] !P" || shape == "[] P") {
    statement.kind = Statement::Kind::invariant;
    shape.erase(0, 3);
  }
  const std::map<char, std::string> keys{
      {'P', "p"}, {'Q', "q"}, {'A', "after"}, {'B', property.fields.contains("until") ? "until" : "before"}};
  for (const char letter : shape) {
    if (!keys.contains(letter)) {
      statement.text += letter;
      continue;
    }
    const std::string& key = keys.at(letter);
    if (!property.fields.contains(key))
      sources.fail(property.positions.at("pattern"), fmt::format("this pattern needs a '{}'", key));
    statement.text += '(' + property[key] + ')';
    if (std::ranges::count(statement.keys, key) == 0) statement.keys.push_back(key);
  }
  return statement;
}

}  // namespace

Statement statement_of(const PropertyEntry& property, const Sources& sources) {
  const Fields& fields = property.fields;
  if (fields.count("check") + fields.count("invariant") + fields.count("ltl") + fields.count("pattern") !=
      1) {
    sources.fail(property.position,
                 "a property needs exactly one of 'check', 'invariant', 'ltl' and 'pattern'");
  }
  Statement statement{Statement::Kind::named, property["check"], {"check"}};
  if (fields.contains("invariant"))
    statement = {Statement::Kind::invariant, property["invariant"], {"invariant"}};
  if (fields.contains("ltl")) statement = {Statement::Kind::formula, property["ltl"], {"ltl"}};
  if (fields.contains("pattern")) statement = from_pattern(property, sources);
  for (const char* key : {"p", "q", "after", "before", "until"}) {
    if (fields.contains(key) && std::ranges::count(statement.keys, key) == 0) {
      sources.fail(property.positions.at(key), fmt::format("this property has no use for '{}'", key));
    }
  }
  return statement;
}

}  // namespace trawl::campaign
