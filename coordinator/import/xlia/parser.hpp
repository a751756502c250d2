#pragma once

#include <initializer_list>
#include <string_view>

#include "coordinator/import/xlia/lexer.hpp"
#include "coordinator/import/xlia/limits.hpp"
#include "coordinator/import/xlia/syntax.hpp"

namespace trawl::xlia {

/// Recursive descent over one file. It accepts sections in any order. Throws InputError.
class Parser {
 public:
  Parser(const Sources& sources, FileId file);
  /// For code that another language embeds. It may leave out semicolons, and the braces around one statement.
  /// An `output` may name any partner after `-->`, `to` or `via`, which becomes its second expression.
  Parser(const Sources& sources, std::vector<Token> tokens);

  SystemSyntax system();
  /// An expression that may also hold `Machine@state` and the temporal operators.
  Expression property();
  Expression whole_expression();
  /// Statements up to the end of the text.
  std::vector<Statement> script();
  /// `NAME=VALUE`.
  std::pair<Name, Expression> definition();

 private:
  using Words = std::initializer_list<std::string_view>;

  // parser.cpp
  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  [[nodiscard]] bool sees(std::string_view text, std::size_t ahead = 0) const;
  [[nodiscard]] bool sees(Words texts, std::size_t ahead = 0) const;
  [[nodiscard]] bool sees(Token::Kind kind, std::size_t ahead = 0) const { return peek(ahead).kind == kind; }
  const Token& next();
  bool accept(std::string_view text);
  bool accept(Words texts);
  bool accept_key(std::string_view key);
  void expect(std::string_view text);
  void close_angle();
  bool closes(const Token& opening);
  Name name(std::string_view what);
  void skip_description();
  [[noreturn]] void expected(std::string_view what) const;
  [[noreturn]] void refuse(std::string_view construct) const;
  Nesting nest() { return {depth_, *sources_, peek().position}; }

  // parse_expressions.cpp
  Expression expression();
  Expression chain(int level);
  Expression size_expression();
  [[nodiscard]] std::string_view binary_operator() const;
  [[nodiscard]] int binary_level() const;
  [[nodiscard]] std::string_view temporal_prefix() const;
  Expression unary();
  Expression postfix(Expression base);
  Expression primary();
  Expression list();
  Expression quantifier(const std::string& keyword);
  Expression if_expression();
  Expression prefix_form();
  Expression path(std::string_view what);
  Expression call(Expression callee);
  [[nodiscard]] Expression start(Expression::Kind kind) const;
  [[nodiscard]] Expression finish(Expression expression) const;
  static Expression around(Expression::Kind kind, Expression first);

  // parse_statements.cpp
  Statement block();
  Statement parts(const Token& opening, Statement unlabelled);
  Statement skip_remark();
  [[nodiscard]] bool sees_other_keyword() const;
  Statement statement();
  void end_statement();
  std::optional<Statement> keyword_statement();
  Statement simple_statement();
  Statement call_statement(Expression invocation);
  Statement communication();
  Statement if_statement();
  Statement for_statement();
  Statement jump();

  // parse_declarations.cpp
  bool declaration(std::vector<Declaration>& into);
  void declare_each(const Declaration& pattern, std::vector<Declaration>& into);
  void variable(Declaration& declared);
  void port(Declaration& declared);
  void type_definition(Declaration& declared);
  void routine(Declaration& declared);
  void procedure_body(Declaration& declared);
  std::vector<Declaration> parameters(bool need_types);
  std::optional<Direction> direction();
  TypePointer type();
  TypeSyntax element_type();
  TypeSyntax time_type();
  TypeSyntax collection_type(bool of_messages);
  TypeSyntax interval_type();
  TypeSyntax enumeration_type();
  TypeSyntax structure_type();
  [[nodiscard]] bool sees_primitive() const;

  // parse_machines.cpp
  void header();
  bool machine_prefix(MachineSyntax& machine);
  MachineSyntax machine(MachineSyntax machine);
  void machine_kind(MachineSyntax& machine);
  void instance(MachineSyntax& machine);
  void machine_body(MachineSyntax& machine);
  void labelled(MachineSyntax& machine, std::string& section);
  void member(MachineSyntax& machine, const std::string& section);
  TransitionSyntax transition();
  void transition_attribute(TransitionSyntax& transition);

  // parse_connectors.cpp
  ConnectorSyntax connector();
  Protocol protocol();
  TypePointer buffer_type();
  [[nodiscard]] bool sees_buffer_kind() const;
  void ends(ConnectorSyntax& connector);
  void end(EndSyntax pattern, ConnectorSyntax& connector);

  const Sources* sources_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::uint32_t depth_ = 0;
  std::uint32_t collections_ = 0;
  bool in_property_ = false;
  bool embedded_ = false;
  SystemSyntax result_;
};

}  // namespace trawl::xlia
