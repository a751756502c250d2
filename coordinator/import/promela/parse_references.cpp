#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/promela/parser.hpp"

namespace trawl::promela {

using Kind = Expression::Kind;

Parser::Place Parser::place() {
  if (at_c_variable()) return c_variable();
  const Token title = name("an expression");
  const Member* variable = variable_named(title.text);
  if (variable != nullptr) return selectors(title, *variable);
  if (inlines_.contains(title.text)) {
    fail(title.position, fmt::format("inline '{}' cannot be called inside an expression", title.text));
  }
  const std::string_view hint = in_.is("(") ? " as an inline or a macro" : "";
  fail(title.position, fmt::format("'{}' is not declared{}", title.text, hint));
}

Parser::Place Parser::selectors(const Token& name, Member member) {
  Place result{.member = member, .position = name.position};
  for (Token part = name;;) {
    if (in_.accept("[")) {
      const ExpressionId index = enclosed_expression();
      in_.expect("]");
      // Spin lets a scalar stand for an array of one.
      const bool is_zero = (*program_)[index].kind == Kind::constant && (*program_)[index].value == 0;
      if (result.member.length == 0 && !is_zero)
        fail(part.position, fmt::format("'{}' is not an array", part.text));
      if (result.member.length > 0) result.indices.push_back(index);
      result.member.length = 0;
    }
    if (result.member.length > 0 || !in_.accept(".")) return result;
    if (result.member.record == no_record)
      fail(part.position, fmt::format("'{}' is not a record", part.text));
    const Token field = this->name("the name of a field");
    const auto& members = records_[result.member.record].members;
    const auto found =
        std::ranges::find_if(members, [&](const auto& each) { return each.first == field.text; });
    if (found == members.end())
      fail(field.position, fmt::format("'{}' has no field '{}'", part.text, field.text));
    const std::uint32_t base = result.member.first_leaf;
    result.member = found->second;
    result.member.first_leaf += base;
    part = field;
  }
}

ExpressionId Parser::reference(const Place& place) {
  if (place.member.length > 0) fail(place.position, "this array needs an index");
  return make({.kind = place.member.record == no_record ? Kind::variable : Kind::record,
               .value = static_cast<std::int32_t>(place.member.record),
               .leaf = LeafId{place.member.first_leaf},
               .operands = place.indices,
               .position = place.position});
}

bool Parser::at_remote_reference() const {
  const auto found = process_names_.find(in_.peek().text);
  return found != process_names_.end() && (*program_)[found->second].kind == Process::Kind::proctype &&
         variable_named(in_.peek().text) == nullptr;
}

ExpressionId Parser::remote_reference() {
  const Token title = in_.take();
  Expression result{.process = process_names_.find(title.text)->second, .position = title.position};
  if (in_.accept("[")) {
    result.operands = {enclosed_expression()};
    in_.expect("]");
  }
  if (in_.accept("@")) {
    const std::string label(name("a label").text);
    result.kind = Kind::at_label;
    const ExpressionId id = make(std::move(result));
    remote_labels_.emplace_back(id, label);
    return id;
  }
  if (!in_.accept(":")) in_.expected("'@' and a label, or ':' and a variable");
  const Token variable = name("a variable");
  const auto& variables = exports_[result.process].variables;
  const auto found = variables.find(variable.text);
  if (found == variables.end()) {
    fail(variable.position, fmt::format("'{}' has no variable '{}'", title.text, variable.text));
  }
  result.kind = Kind::remote;
  result.operands.insert(result.operands.begin(), reference(selectors(variable, found->second)));
  return make(std::move(result));
}

ExpressionId Parser::channel(ExpressionId id) const {
  const Expression& whole = (*program_)[id];
  const Expression& variable = whole.kind == Kind::remote ? (*program_)[whole.operands[0]] : whole;
  if (variable.kind != Kind::variable || (*program_)[variable.leaf].type.kind != Scalar::Kind::channel) {
    fail(whole.position, "this is not a channel");
  }
  return id;
}

ExpressionId Parser::enclosed_expression() {
  ++open_brackets_;
  const ExpressionId result = expression();
  --open_brackets_;
  return result;
}

ExpressionId Parser::run() {
  const Position position = in_.take().position;
  Expression result{.kind = Kind::run, .position = position, .text = std::string(name("a proctype").text)};
  enclosed_values(result.operands);
  result.value = priority_clause();
  return make(std::move(result));
}

ExpressionId Parser::poll(ExpressionId subject) {
  Expression result{.kind = Kind::poll,
                    .anywhere = in_.take().text == "??",
                    .operands = {channel(subject)},
                    .position = (*program_)[subject].position};
  in_.expect("[");
  ++open_brackets_;
  patterns(result.operands);
  --open_brackets_;
  in_.expect("]");
  for (std::size_t i = 1; i < result.operands.size(); ++i) result.operands[i] = as_test(result.operands[i]);
  return make(std::move(result));
}

void Parser::values(std::vector<ExpressionId>& out) {
  do {
    spread(binary(), out);
  } while (in_.accept(","));
}

void Parser::enclosed_values(std::vector<ExpressionId>& out) {
  in_.expect("(");
  ++open_brackets_;
  if (!in_.is(")")) values(out);
  --open_brackets_;
  in_.expect(")");
}

void Parser::patterns(std::vector<ExpressionId>& out) {
  const Nesting nesting(depth_, model_->sources, in_.position());
  do {
    const Position position = in_.position();
    if (in_.accept("(")) {
      ++open_brackets_;
      patterns(out);
      --open_brackets_;
      in_.expect(")");
    } else if (in_.accept("eval")) {
      if (!in_.is("(")) in_.expected("'('");
      out.push_back(make({.kind = Kind::match, .operands = {parenthesised()}, .position = position}));
    } else {
      const ExpressionId part = unary();
      const Kind kind = (*program_)[part].kind;
      if (kind == Kind::discard) {
        out.push_back(part);
      } else if (kind == Kind::variable || kind == Kind::record) {
        spread(part, out);
      } else if (evaluate(*program_, part, [](const Expression&) { return Constant(); })) {
        out.push_back(make({.kind = Kind::match, .operands = {part}, .position = position}));
      } else {
        fail(position, "expected a variable, a constant, '_' or 'eval(...)'");
      }
    }
  } while (in_.accept(",") || continues("("));
}

// Where nothing is received, a variable matches anything.
ExpressionId Parser::as_test(ExpressionId pattern) {
  const Expression& part = (*program_)[pattern];
  return part.kind == Kind::variable ? make({.kind = Kind::discard, .position = part.position}) : pattern;
}

// A record stands for all its cells.
void Parser::spread(ExpressionId id, std::vector<ExpressionId>& out) {
  const Expression whole = (*program_)[id];
  if (whole.kind != Kind::record) return out.push_back(plain_value(id));
  std::vector<std::uint32_t> indices;
  const Member member{.record = static_cast<std::uint32_t>(whole.value), .first_leaf = index_of(whole.leaf)};
  for_each_cell(member, 0, indices, [&](std::uint32_t leaf) {
    Place cell{.member = {.first_leaf = leaf}, .indices = whole.operands, .position = whole.position};
    for (const std::uint32_t index : indices) {
      cell.indices.push_back(constant(static_cast<std::int32_t>(index), whole.position));
    }
    out.push_back(reference(cell));
  });
}

void Parser::for_each_cell(const Member& member, std::uint32_t base, std::vector<std::uint32_t>& indices,
                           const std::function<void(std::uint32_t leaf)>& visit) const {
  const std::uint32_t first = base + member.first_leaf;
  for (std::uint32_t index = 0; index < std::max(member.length, 1U); ++index) {
    if (member.length > 0) indices.push_back(index);
    if (member.record == no_record) {
      visit(first);
    } else {
      for (const auto& field : records_[member.record].members)
        for_each_cell(field.second, first, indices, visit);
    }
    if (member.length > 0) indices.pop_back();
  }
}

}  // namespace trawl::promela
