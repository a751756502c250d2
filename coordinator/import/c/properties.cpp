#include "coordinator/import/c/properties.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "common/source/limits.hpp"

namespace trawl::c {
namespace {

using Kind = Formula::Kind;

constexpr std::size_t nowhere = std::string_view::npos;

std::string atom_name(std::size_t node) { return "__trawl_atom_" + std::to_string(node); }

struct Connective {
  std::string_view spelling;
  Kind kind;
};

/// From the loosest to the tightest.
constexpr std::array<Connective, 7> infixes{{{"<->", Kind::equivalence},
                                             {"->", Kind::implication},
                                             {"||", Kind::disjunction},
                                             {"&&", Kind::conjunction},
                                             {"U", Kind::until},
                                             {"W", Kind::weak_until},
                                             {"V", Kind::release}}};
constexpr std::array<Connective, 4> prefixes{
    {{"[]", Kind::always}, {"<>", Kind::eventually}, {"X", Kind::next}, {"!", Kind::negation}}};

bool in_name(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// Whether the connective stands at `at`. A letter could also be a variable, but not before an operand.
bool stands_at(std::string_view text, std::size_t at, std::string_view spelling) {
  if (!text.substr(at).starts_with(spelling)) return false;
  if (!in_name(spelling[0])) return true;
  if ((at > 0 && in_name(text[at - 1])) || at + 1 == text.size() || in_name(text[at + 1])) return false;
  const std::string_view rest = text.substr(std::min(text.find_first_not_of(' ', at + 1), text.size() - 1));
  return in_name(rest[0]) || rest[0] == '(' || rest[0] == '@' ||
         (rest[0] == '!' && !rest.starts_with("!=")) || rest.starts_with("[]") || rest.starts_with("<>");
}

/// The first place outside all brackets at which `found` holds.
template <class Test>
std::size_t find_outermost(std::string_view text, Test found) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\'') {
      at = std::min(text.find('\'', at + (text.substr(at).starts_with("'\\") ? 3 : 2)), text.size() - 1);
      continue;
    }
    depth += (text[at] == '(' || text[at] == '[') - (text[at] == ')' || text[at] == ']');
    if (depth == 0 && found(at)) return at;
  }
  return nowhere;
}

}  // namespace

Properties::Properties(const ImportOptions& options, Sources& sources) : sources_(sources) {
  const auto read = [&](Use use, const char* name, const std::vector<std::string>& texts) {
    for (std::string line : texts) {
      std::ranges::replace_if(
          line, [](unsigned char character) { return character < ' '; }, ' ');
      const FileId file = sources.add(name, line);
      roots_.emplace_back(use, parse({file, 0, sources[file].text.size()}, use == Use::formula, 0));
    }
  };
  read(Use::formula, "<--ltl>", options.formulas);
  read(Use::invariant, "<--invariant>", options.invariants);
  read(Use::predicate, "<predicate>", options.predicates);
}

std::string_view Properties::text(Span span) const {
  return std::string_view(sources_[span.file].text).substr(span.begin, span.end - span.begin);
}

Position Properties::start(Span span) { return {span.file, 1, static_cast<std::uint32_t>(span.begin + 1)}; }

Properties::Span Properties::trimmed(Span span) const {
  while (text(span).starts_with(' ')) ++span.begin;
  while (text(span).ends_with(' ')) --span.end;
  return span;
}

std::size_t Properties::add(Node node) {
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

std::size_t Properties::parse(Span span, bool temporal, int depth) {
  span = trimmed(span);
  const std::string_view all = text(span);
  if (all.empty()) sources_.fail(start(span), "expected a condition");
  check_nesting(depth, max_code_nesting, "operators", sources_, start(span));
  const auto part = [&](std::size_t from, std::size_t to) {
    return parse({span.file, span.begin + from, span.begin + to}, temporal, depth + 1);
  };
  const auto allowed = [&](Kind kind) { return temporal || kind <= Kind::equivalence; };
  const bool chooses = find_outermost(all, [&](std::size_t at) { return all[at] == '?'; }) != nowhere;
  for (const Connective& infix : infixes) {
    const std::size_t at = find_outermost(
        all, [&](std::size_t place) { return place > 0 && stands_at(all, place, infix.spelling); });
    if (at == nowhere || !allowed(infix.kind) || (chooses && infix.kind <= Kind::disjunction)) continue;
    return add({infix.kind, span, {part(0, at), part(at + infix.spelling.size(), all.size())}});
  }
  // `!a == b` is C's, and is left to it.
  const auto is_operator = [&](std::size_t at) {
    return std::string_view("=<>+-*/%&|^?").find(all[at]) != nowhere;
  };
  const std::string_view negated = text(trimmed({span.file, span.begin + 1, span.end}));
  const bool negates_all = find_outermost(all, is_operator) == nowhere ||
                           std::ranges::any_of(prefixes, [&](const Connective& next) {
                             return next.kind != Kind::negation && stands_at(negated, 0, next.spelling);
                           });
  for (const auto& [spelling, kind] : prefixes) {
    if (!stands_at(all, 0, spelling) || !allowed(kind) || (kind == Kind::negation && !negates_all)) continue;
    return add({kind, span, {part(spelling.size(), all.size())}});
  }
  const std::size_t closed = find_outermost(all, [](std::size_t /*at*/) { return true; });
  if (all[0] == '(' && closed == all.size() - 1) return part(1, closed);
  if (all[0] == '(' && closed == nowhere) sources_.fail(start(span), "this bracket is not closed");
  return add({Kind::atom, span});
}

FileId Properties::atoms() {
  std::string code = "#undef true\n#undef false\n#define true 1\n#define false 0\n";
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const Span span = nodes_[i].span;
    if (nodes_[i].kind != Kind::atom || text(span).find('@') != nowhere) continue;
    code += "static _Bool " + atom_name(i) + "(void) { return (" + std::string(text(span)) + "); }\n";
  }
  return sources_.add("<property>", code);
}

bool Properties::is_temporal(std::size_t node) const {
  return nodes_[node].kind > Kind::equivalence ||
         std::ranges::any_of(nodes_[node].operands,
                             [&](std::size_t operand) { return is_temporal(operand); });
}

ExprId Properties::condition(std::size_t node, const Program& program, Lowering& lowering, Builder& builder) {
  const Node& it = nodes_[node];
  std::vector<ExprId> parts;
  parts.reserve(it.operands.size());
  for (const std::size_t operand : it.operands)
    parts.push_back(condition(operand, program, lowering, builder));
  switch (it.kind) {
    case Kind::negation: return builder.negation(parts[0]);
    case Kind::conjunction: return builder.all(parts);
    case Kind::disjunction: return builder.any(parts);
    case Kind::implication: return builder.any({builder.negation(parts[0]), parts[1]});
    case Kind::equivalence: return builder.binary(Op::equal, parts[0], parts[1]);
    default: break;
  }
  const std::string atom(text(it.span));
  const std::size_t sign = atom.find('@');
  if (sign == nowhere) {
    const FunctionId holder = program.function_named(atom_name(node));
    const bool whole = holder != none<FunctionId> && program[program[holder].body].children.size() == 1;
    if (!whole) sources_.fail(start(it.span), "expected one C expression");
    return lowering.observation(program[program[program[holder].body].children[0]].expression);
  }
  const FunctionId function = program.function_named(atom.substr(0, sign));
  if (sign > 0 && function == none<FunctionId>)
    sources_.fail(start(it.span), "no function '" + atom.substr(0, sign) + '\'');
  const ExprId there = lowering.at_label(function, atom.substr(sign + 1));
  if (there == none<ExprId>) {
    sources_.fail(start(it.span), "no thread can rest at a label '" + atom.substr(sign + 1) + '\'');
  }
  return there;
}

FormulaId Properties::formula(std::size_t node, const Program& program, Lowering& lowering,
                              Builder& builder) {
  const Node& it = nodes_[node];
  Formula made{.kind = it.kind, .text = std::string(text(it.span))};
  if (it.kind == Kind::atom) made.atom = condition(node, program, lowering, builder);
  if (!it.operands.empty()) made.left = formula(it.operands[0], program, lowering, builder);
  if (it.operands.size() > 1) made.right = formula(it.operands[1], program, lowering, builder);
  return builder.model().formulas.add(std::move(made));
}

void Properties::lower(const Program& program, Lowering& lowering, Builder& builder) {
  Model& model = builder.model();
  std::map<Use, int> counts;
  const ExprId torn = lowering.torn();
  for (const auto& [use, node] : roots_) {
    const std::string number = std::to_string(++counts[use]);
    const Node& it = nodes_[node];
    if (use == Use::predicate) {
      model.predicates.add(
          {sources_[it.span.file].text,
           builder.all({builder.negation(torn), condition(node, program, lowering, builder)})});
    } else if (use == Use::invariant) {
      model.properties.push_back(
          {.name = "invariant:" + number,
           .kind = Property::Kind::invariant,
           .condition = builder.any({torn, condition(node, program, lowering, builder)}),
           .position = start(it.span)});
    } else {
      FormulaId root = formula(node, program, lowering, builder);
      // A run that an assumption discards has no future to judge.
      const ExprId discarded = lowering.discarded();
      if (it.kind == Kind::always && !is_temporal(it.operands[0])) {
        if (builder.constant_value(torn) != 0) {
          const FormulaId body = model.formulas[root].left;
          const FormulaId unseen = model.formulas.add({.atom = torn, .text = "discarded"});
          const FormulaId either = model.formulas.add(
              {.kind = Kind::disjunction, .left = body, .right = unseen, .text = model.formulas[body].text});
          model.formulas[root].left = either;
        }
      } else if (builder.constant_value(discarded) != 0) {
        const FormulaId now = model.formulas.add({.atom = discarded, .text = "discarded"});
        const FormulaId ever =
            model.formulas.add({.kind = Kind::eventually, .left = now, .text = "<> discarded"});
        root = model.formulas.add(
            {.kind = Kind::disjunction, .left = root, .right = ever, .text = model.formulas[root].text});
      }
      model.properties.push_back(
          {.name = "ltl:option" + number, .formula = root, .position = start(it.span)});
    }
  }
}

}  // namespace trawl::c
