#include <fmt/core.h>

#include <utility>

#include "coordinator/import/promela/embedded/guest.hpp"
#include "coordinator/import/promela/parser.hpp"
#include "coordinator/import/promela/preprocessor.hpp"

namespace trawl::promela {
namespace {

using Kind = Statement::Kind;

/// The tokens in square brackets, if such come next.
std::vector<Token> precondition(Cursor& in) {
  std::vector<Token> tokens;
  if (!in.accept("[")) return tokens;
  for (int open = 0; open > 0 || !in.is("]"); tokens.push_back(in.take())) {
    if (in.at_end()) in.expected("']'");
    open += static_cast<int>(in.is("[")) - static_cast<int>(in.is("]"));
  }
  in.take();
  return tokens;
}

Fragment fragment(Cursor& in, Fragment::Kind kind, ProcessId process, const std::string& function) {
  std::vector<Token> before = precondition(in);
  const std::vector<Token> braces = in.take_braces();
  return {kind, std::move(before), {braces.begin() + 1, braces.end() - 1}, process, function};
}

std::vector<std::string> strings(Cursor& in) {
  std::vector<std::string> texts;
  while (texts.size() < 2 || (texts.size() < 3 && in.peek().kind == Token::Kind::string)) {
    if (in.peek().kind != Token::Kind::string) in.expected("a text in quotes");
    texts.push_back(unquoted(in.take().text));
  }
  texts.resize(3);
  return texts;
}

}  // namespace

bool Parser::embedded_declaration() {
  const Position position = in_.position();
  if (in_.accept("c_decl")) {
    guest_->add(fragment(in_, Fragment::Kind::types, none<ProcessId>, ""));
  } else if (process_ == none<ProcessId> && in_.accept("c_code")) {
    guest_->add(fragment(in_, Fragment::Kind::functions, none<ProcessId>, ""));
  } else if (in_.accept("c_track")) {
    guest_->track({strings(in_)[0], position, true});
  } else if (in_.accept("c_state")) {
    const std::vector<std::string> texts = strings(in_);
    std::string scope = texts[1];
    if (scope.starts_with("Local")) {
      scope.erase(0, scope.find_first_not_of(" \t", std::string_view("Local").size()));
    } else if (scope != "Global" && scope != "Hidden") {
      fail(position, R"(the scope of a c_state is "Global", "Hidden", or "Local" and a proctype)");
    }
    guest_->add(StateField{texts[0], scope, texts[2], position});
  } else {
    return false;
  }
  return true;
}

bool Parser::at_embedded_statement() const {
  return in_.is("c_code") || (guest_->is_hosted() && (in_.is("c_body") || in_.is("c_exit")));
}

Statement Parser::embedded_statement() {
  const std::string_view word = in_.take().text;
  if (word == "c_body") return c_body();
  if (word == "c_exit") return {.kind = Kind::foreign, .foreign = guest_->exit(), .written = false};
  return {.kind = Kind::foreign,
          .foreign = guest_->add(fragment(in_, Fragment::Kind::statement, process_, c_function_))};
}

// `none` if the next token is nothing of C.
ExpressionId Parser::embedded_expression() {
  const Position position = in_.position();
  if (in_.accept("c_expr")) {
    Fragment code = fragment(in_, Fragment::Kind::expression, process_, c_function_);
    if (code.tokens.empty()) fail(position, "these braces hold no expression");
    return make(
        {.kind = Expression::Kind::foreign, .foreign = guest_->add(std::move(code)), .position = position});
  }
  const std::string_view word = in_.peek().text;
  if (!guest_->is_hosted() || variable_named(word) != nullptr || mtype_names_.contains(word) ||
      at_c_variable()) {
    return none<ExpressionId>;
  }
  const Constant value = guest_->constant(word);
  return value ? constant(*value, in_.take().position) : none<ExpressionId>;
}

// In the text of a table, the variables of the function hide Promela's.
bool Parser::at_c_variable() const {
  const c::ObjectId object = guest_->object(in_.peek().text, c_function_, process_);
  if (object == none<c::ObjectId>) return false;
  const bool is_local = guest_->hosting().program[object].function != none<c::FunctionId>;
  return variable_named(in_.peek().text) == nullptr || (is_local && !c_function_.empty());
}

Parser::Place Parser::c_variable() {
  const Token title = in_.take();
  Place result{.position = title.position};
  std::string path;
  while (in_.is("[") || in_.is(".")) {
    if (in_.take().text == ".") {
      path += '.' + std::string(in_.take().text);
      continue;
    }
    result.indices.push_back(enclosed_expression());
    in_.expect("]");
    path += "[]";
  }
  const c::ObjectId object = guest_->object(title.text, c_function_, process_);
  result.member.first_leaf = index_of(guest_->leaf(object, path, process_, title.position, *program_));
  return result;
}

StatementId Parser::inserted(const Insertion& insertion, Position position) {
  const Text text = insertion.text.generated ? Text{insertion.text.text, position, true} : insertion.text;
  Cursor outer = std::exchange(in_, Cursor(model_->sources, preprocessor_->read(text)));
  std::string outer_function = std::exchange(c_function_, insertion.function);
  scopes_.push_back({.number = ++scope_count_});
  const std::uint32_t first = program_->statements.size();
  Sequence body = sequence();
  if (body.empty()) in_.expected("a statement");
  if (!in_.at_end()) in_.expected("the end of the entry");
  // A trace stays in the C source.
  for (std::uint32_t id = first; id < program_->statements.size(); ++id) {
    program_->statements[StatementId{id}].position = position;
  }
  scopes_.pop_back();
  c_function_ = std::move(outer_function);
  in_ = std::move(outer);
  return add({.kind = Kind::block, .parts = {std::move(body)}, .position = position});
}

// Each node is a labelled choice of edges, and each edge ends in a jump. A jump to a label inside `atomic`
// keeps the turn. The whole is a loop, so that it can be left without a step.
Statement Parser::c_body() {
  in_.expect("(");
  const Token function = in_.take();
  const bool sets_parameters = in_.accept(",");
  std::vector<ExpressionId> arguments;
  if (sets_parameters && !in_.is(")")) values(arguments);
  in_.expect(")");
  if (!c_function_.empty()) fail(function.position, "an entry of a table cannot run the body of a function");
  const Outline outline = guest_->outline(function, process_);

  Labels labels;
  for (const Outline::Node& node : outline.nodes) {
    labels.push_back(program_->labels.add({node.label, function.position}));
    if (!node.label.empty())
      exports_[process_].labels[node.label].push_back({scope_numbers(), labels.back()});
  }
  const auto jump = [&](std::uint32_t to, Position position) {
    return add({.kind = to == c::Flow::exit ? Kind::leave : Kind::jump,
                .label = labels[to],
                .position = position,
                .written = false});
  };
  const auto atomic = [&](Sequence part, Position position) {
    return add({.kind = Kind::atomic, .parts = {std::move(part)}, .position = position});
  };
  Sequence body;
  if (sets_parameters && outline.start != none<ForeignId>) {
    const StatementId start = add({.kind = Kind::foreign,
                                   .arguments = std::move(arguments),
                                   .foreign = outline.start,
                                   .text = fmt::format("{}()", function.text),
                                   .position = function.position,
                                   .written = false});
    body.push_back(atomic({start, jump(outline.order[0], function.position)}, function.position));
  }
  for (const std::uint32_t at : outline.order) {
    const Outline::Node& node = outline.nodes[at];
    const Position position = node.edges.empty() ? function.position : node.edges[0].statement.position;
    Statement choice{.kind = Kind::selection, .position = position, .written = false};
    bool has_text = false;
    for (const Outline::Edge& edge : node.edges) {
      Statement statement = edge.statement;
      if (edge.otherwise) statement.kind = Kind::otherwise;
      const bool is_text = edge.insertion != nullptr && !edge.otherwise;
      has_text |= is_text;
      const StatementId first = is_text ? inserted(*edge.insertion, statement.position) : add(statement);
      choice.parts.push_back({first, jump(edge.to, statement.position)});
    }
    if (choice.parts.empty())
      choice = {.subject = constant(0, position), .position = position, .written = false};
    const StatementId inner = add(std::move(choice));
    body.push_back(has_text && !node.in_turn ? inner : atomic({inner}, position));
    program_->statements[node.in_turn ? inner : body.back()].labels = {labels[at]};
  }
  return {.kind = Kind::loop, .parts = {std::move(body)}, .written = false};
}

}  // namespace trawl::promela
