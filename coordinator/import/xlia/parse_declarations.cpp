#include <fmt/core.h>

#include <utility>

#include "coordinator/import/xlia/parser.hpp"
#include "coordinator/import/xlia/types.hpp"

namespace trawl::xlia {
namespace {

using Kind = Declaration::Kind;

TypePointer share(TypeSyntax type) { return std::make_shared<const TypeSyntax>(std::move(type)); }

}  // namespace

std::optional<Direction> Parser::direction() {
  if (accept("input")) return Direction::input;
  if (accept("output")) return Direction::output;
  if (accept("inout")) return Direction::both;
  return std::nullopt;
}

// Reads nothing, and gives false, unless a declaration is next.
bool Parser::declaration(std::vector<Declaration>& into) {
  const std::size_t first = at_;
  Declaration pattern;
  bool is_final = false;
  while (true) {
    pattern.unsafe |= sees("unsafe");
    pattern.transient |= sees("transient");
    is_final |= sees("final");
    if (const auto found = direction()) {
      pattern.direction = *found;
    } else if (!accept({"public", "private", "protected", "volatile", "transient", "unsafe", "final"})) {
      break;
    }
  }
  if (sees({"static", "optional", "ref", "bind", "channel", "fun", "union", "choice"})) {
    refuse(fmt::format("a declaration with '{}'", peek().text));
  }
  if (sees("macro") && (sees("routine", 1) || (sees(Token::Kind::word, 1) && sees({"(", "{", "-->"}, 2)))) {
    next();
    accept("routine");
    pattern.kind = Kind::routine;
  } else if (sees({"routine", "procedure"})) {
    pattern.kind = next().text == "routine" ? Kind::routine : Kind::procedure;
  } else if (sees({"var", "val", "const", "macro", "clock"})) {
    if (is_final || sees({"val", "const"})) pattern.kind = Kind::constant;
    if (sees("macro") || sees("macro", 1)) pattern.kind = Kind::macro;
    while (accept({"var", "val", "const", "macro"})) {
    }
  } else if (sees({"port", "signal", "message"})) {
    pattern.kind = next().text == "port" ? Kind::port : Kind::signal;
    const bool angled = accept("<");
    pattern.direction = direction().value_or(pattern.direction);
    if (angled) close_angle();
  } else if (accept("buffer")) {
    pattern.kind = Kind::buffer;
  } else if (accept("type") || sees({"enum", "struct", "class"})) {
    pattern.kind = Kind::type;
  } else {
    at_ = first;
    return false;
  }
  declare_each(pattern, into);
  return true;
}

// One declaration after its keywords, or a group of them in braces.
void Parser::declare_each(const Declaration& pattern, std::vector<Declaration>& into) {
  const Token& opening = peek();
  const bool grouped = accept("{");
  do {
    Declaration declared = pattern;
    switch (pattern.kind) {
      case Kind::port:
      case Kind::signal: port(declared); break;
      case Kind::type: type_definition(declared); break;
      case Kind::routine:
      case Kind::procedure: routine(declared); break;
      case Kind::buffer:
        declared.type = share(collection_type(true));
        declared.name = name("the name of the buffer");
        if (sees("=")) refuse("a buffer with initial contents");
        if (!accept(";") && !grouped) expected("';'");
        break;
      default: variable(declared);
    }
    into.push_back(std::move(declared));
  } while (grouped && !closes(opening));
}

void Parser::variable(Declaration& declared) {
  declared.type = type();
  declared.name = name("the name of the variable");
  skip_description();
  if (accept("=") || sees("(")) declared.value = expression();
  if (!accept("{")) return expect(";");
  if (!accept({"@on_write", "@write"})) expected("'@on_write'");
  if (sees("(")) declared.parameters = parameters(false);
  if (declared.parameters.size() > 1) {
    sources_->fail(declared.parameters[1].name.position, "@on_write takes one parameter, the new value");
  }
  if (accept("|=>")) {
    declared.body = {.kind = Statement::Kind::guard, .position = peek().position};
    declared.body->expressions.push_back(expression());
    expect(";");
  } else {
    declared.body = block();
  }
  expect("}");
  accept(";");
}

void Parser::port(Declaration& declared) {
  declared.direction = direction().value_or(declared.direction);
  declared.name = name("the name of the port or signal");
  skip_description();
  if (sees("(")) declared.parameters = parameters(true);
  expect(";");
}

std::vector<Declaration> Parser::parameters(bool need_types) {
  std::vector<Declaration> found;
  expect("(");
  if (accept(")")) return found;
  do {
    if (sees({"bind", "ref", "&", "inout", "out", "output"}) && !sees({",", ")"}, 1) && need_types) {
      refuse(fmt::format("a parameter with '{}'", peek().text));
    }
    while (!sees({",", ")"}, 1) &&
           accept({"in", "input", "const", "final", "ref", "&", "inout", "out", "output"})) {
    }
    Declaration parameter{.name = {.position = peek().position}, .is_parameter = true};
    if (need_types || sees_primitive() || !sees({",", ")", "="}, 1)) parameter.type = type();
    if (sees(Token::Kind::word)) parameter.name = name("a parameter");
    if (!parameter.type && parameter.name.text.empty()) expected("a parameter");
    if (accept("=")) parameter.value = expression();
    found.push_back(std::move(parameter));
  } while (accept(","));
  expect(")");
  return found;
}

void Parser::routine(Declaration& declared) {
  const bool is_procedure = declared.kind == Kind::procedure;
  declared.name = name(is_procedure ? "the name of the procedure" : "the name of the routine");
  skip_description();
  if (sees("(")) declared.parameters = parameters(is_procedure);
  if (accept({"-->", ":"})) {
    if (sees("(")) {
      declared.results = parameters(true);
    } else {
      declared.results.push_back({.name = {.position = peek().position}, .type = type()});
    }
  }
  if (is_procedure) return procedure_body(declared);
  declared.body = block();
}

void Parser::procedure_body(Declaration& declared) {
  const Nesting nesting = nest();
  const Token& opening = peek();
  expect("{");
  declared.body = {.position = opening.position, .body = std::vector<Statement>(2)};
  std::vector<Declaration>* into = &declared.locals;
  while (!closes(opening)) {
    if (sees(Token::Kind::label) && sees(":", 1)) {
      into = &declared.locals;
      if (sees({"@parameter", "@param", "@input"})) into = &declared.parameters;
      if (sees({"@return", "@returns", "@output"})) into = &declared.results;
      if (sees("@inout")) refuse("the section '@inout:' of a procedure");
      at_ += 2;
    } else if (sees({"@init", "@run"})) {
      Statement& part = declared.body->body[next().text == "@run" ? 1 : 0];
      part.body.push_back(block());
    } else if (!declaration(*into)) {
      refuse(
          fmt::format("'{:.60}' in a procedure, which may hold declarations, @init and @run,", peek().text));
    }
  }
}

void Parser::type_definition(Declaration& declared) {
  std::string keyword = sees({"enum", "struct", "class"}) ? next().text : "";
  declared.name = name("the name of the type");
  if (sees({"union", "choice"})) refuse(fmt::format("a {} type", peek().text));
  if (keyword.empty() && sees({"enum", "struct", "class"})) keyword = next().text;
  declared.type = keyword.empty() ? type() : share(keyword == "enum" ? enumeration_type() : structure_type());
  if (sees("{") && sees("@constraint", 1)) refuse("a type with '@constraint'");
  accept(";");
}

TypeSyntax Parser::enumeration_type() {
  TypeSyntax result{.kind = TypeSyntax::Kind::enumeration, .position = peek().position};
  if (sees("<")) refuse("an enumeration that is part of another");
  expect("{");
  do {
    Declaration literal{.name = name("the name of a literal")};
    skip_description();
    if (accept("=")) literal.value = expression();
    result.members.push_back(std::move(literal));
  } while (accept(","));
  expect("}");
  return result;
}

TypeSyntax Parser::structure_type() {
  const Nesting nesting = nest();
  const Token& opening = peek();
  TypeSyntax result{.kind = TypeSyntax::Kind::structure, .position = opening.position};
  expect("{");
  do {
    if (!declaration(result.members)) expected("a field, as in 'var int x;'");
  } while (!closes(opening));
  for (const Declaration& field : result.members) {
    if (field.kind != Kind::variable || field.body || field.unsafe) {
      sources_->fail(field.name.position, "a field that is not a plain 'var' is not supported");
    }
  }
  return result;
}

bool Parser::sees_primitive() const { return sees(Token::Kind::word) && primitive(peek().text) != nullptr; }

TypePointer Parser::type() {
  const Nesting nesting = nest();
  TypePointer result = share(element_type());
  std::vector<Expression> extents;
  while (accept("[")) {
    check_count(extents.size() + 1, max_code_nesting, "dimensions", *sources_, peek().position);
    extents.push_back(expression());
    expect("]");
  }
  for (; !extents.empty(); extents.pop_back()) {
    result = share({.kind = TypeSyntax::Kind::array,
                    .position = result->position,
                    .element = result,
                    .bounds = {extents.back()}});
  }
  return result;
}

TypeSyntax Parser::element_type() {
  if (sees({"clock", "time", "ctime", "dtime", "time#dense", "time#continous", "time#discrete"})) {
    return time_type();
  }
  if (sees("interval") && sees("<", 1)) return interval_type();
  if (sees({"array", "vector", "list", "fifo", "lifo", "set", "bag", "multiset"}) && sees("<", 1)) {
    return collection_type(false);
  }
  if (sees({"operator", "avmcode", "port", "buffer", "message", "signal", "connector", "machine", "universal",
            "rvector", "multififo", "multilifo"})) {
    refuse(fmt::format("the type '{}'", peek().text));
  }
  TypeSyntax result{.position = peek().position};
  if (!sees_primitive()) {
    result.kind = TypeSyntax::Kind::named;
    result.bounds.push_back(path("a type"));
    return result;
  }
  result.text = next().text;
  if (sees({"<", ":"})) {
    const bool angled = next().text == "<";
    accept_key("size");
    result.bounds.push_back(size_expression());
    if (angled && accept({",", ".."})) size_expression();
    if (angled) close_angle();
  }
  return result;
}

TypeSyntax Parser::time_type() {
  const Nesting nesting = nest();
  const Token& keyword = next();
  const bool discrete = keyword.text == "dtime" || keyword.text == "time#discrete";
  TypeSyntax domain{.position = keyword.position, .text = discrete ? "uint" : "urational"};
  const bool angled = accept("<");
  if (angled || sees_primitive() || (sees("time") && sees(Token::Kind::word, 1))) domain = element_type();
  if (sees(",") && angled) refuse("a clock or time with a rate");
  if (angled) close_angle();
  if (keyword.text != "clock") return domain;
  return {.kind = TypeSyntax::Kind::clock, .position = keyword.position, .element = share(std::move(domain))};
}

TypeSyntax Parser::collection_type(bool of_messages) {
  if (sees({"multififo", "multilifo", "rvector"}) || (of_messages && sees("vector"))) {
    refuse(fmt::format("a buffer of kind '{}'", peek().text));
  }
  if (of_messages && !sees({"fifo", "lifo", "set", "bag", "multiset", "ram"})) {
    expected("a kind of buffer: fifo, lifo, multiset or ram");
  }
  TypeSyntax result{.kind = TypeSyntax::Kind::collection,
                    .position = peek().position,
                    .text = peek().text,
                    .key = collections_++};
  next();
  if (!sees({"<", "["})) return result;
  const bool angled = next().text == "<";
  if (!of_messages) result.element = type();
  if (of_messages || accept(",")) {
    accept_key("size");
    if (!accept("*")) result.bounds.push_back(size_expression());
  }
  angled ? close_angle() : expect("]");
  if (result.text == "array" && !result.bounds.empty()) result.kind = TypeSyntax::Kind::array;
  return result;
}

TypeSyntax Parser::interval_type() {
  TypeSyntax result{.kind = TypeSyntax::Kind::interval, .position = next().position};
  next();
  result.element = share({.position = peek().position, .text = sees_primitive() ? next().text : "int"});
  if (!sees({"[", "]", "("})) expected("'['");
  result.text = next().text;
  result.bounds.push_back(expression());
  expect(",");
  // In `]0, N[`, the last bracket opens no index.
  const bool named_open_end = sees(Token::Kind::word) && sees("[", 1) && sees({">", ">>"}, 2);
  result.bounds.push_back(named_open_end ? path("a bound") : expression());
  if (!sees({"[", "]", ")"})) expected("']'");
  result.text += next().text;
  close_angle();
  return result;
}

}  // namespace trawl::xlia
