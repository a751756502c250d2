#pragma once

#include <map>

#include "coordinator/import/promela/cursor.hpp"
#include "coordinator/import/promela/program.hpp"

namespace trawl::promela {

class Guest;
class Preprocessor;
struct Insertion;

/// Reads preprocessed tokens into a Program. Promela declares names before their use and expands inlines as
/// text, so names are resolved on the way.
class Parser {
 public:
  /// What an expression may hold beyond the operators of statements.
  enum class Dialect : std::uint8_t { plain, implications, temporal };

  /// Warnings go to `model`.
  Parser(Model& model, Program& program, Preprocessor& preprocessor, Guest& guest)
      : model_(&model),
        program_(&program),
        preprocessor_(&preprocessor),
        guest_(&guest),
        in_(model.sources, {Token{}}) {}

  void parse_model(std::vector<Token> tokens);
  /// An expression in the outermost scope of the model.
  ExpressionId parse_property(std::vector<Token> tokens, Dialect dialect);
  /// Resolves what may be named before it is declared.
  void finish();

 private:
  static constexpr std::uint32_t no_record = UINT32_MAX;

  struct Type {
    Scalar scalar;
    std::uint32_t record = no_record;
    bool needs_width = false;
  };
  /// A variable, or a field of a record. A field's leaves are counted from its record's first.
  struct Member {
    std::uint32_t length = 0;  ///< Zero unless it is an array.
    std::uint32_t record = no_record;
    std::uint32_t first_leaf = 0;
  };
  struct Record {
    std::vector<std::pair<std::string_view, Member>> members;
    std::vector<Leaf> leaves;
  };
  struct Declarator {
    Token name;
    Member member;
    std::vector<Leaf> leaves;
  };
  /// What a reference names, which may be a record or, where `length` is not zero, a whole array.
  struct Place {
    Member member;
    std::vector<ExpressionId> indices;
    Position position;
  };
  struct Scope {
    std::uint32_t number = 0;
    std::map<std::string_view, Member> variables;
  };
  /// A label, or a `goto`, with the numbers of the scopes around it.
  struct LabelUse {
    std::vector<std::uint32_t> scopes;
    LabelId label = none<LabelId>;
    StatementId jump = none<StatementId>;
  };
  /// What remote references can name in a process.
  struct Exports {
    std::map<std::string_view, Member> variables;
    std::map<std::string, std::vector<LabelUse>> labels;
  };
  struct Inline {
    std::vector<std::string_view> parameters;
    std::vector<Token> body;
    bool expanding = false;
  };
  using Labels = std::vector<LabelId>;

  // parser.cpp: the units of a model.
  void unit();
  void proctype();
  void observer();
  void begin_process(Process process);
  void finish_process();
  void inline_definition();
  void ltl_block();
  void resolve_jump(const LabelUse& use);
  void resolve_label(Expression& reference, const std::string& name);
  void resolve_run(Statement& run);
  void number_channels(const std::vector<LeafId>& leaves, std::uint32_t& count);
  std::int32_t priority_clause();
  Token name(std::string_view what);
  Token new_name(std::string_view what);
  [[noreturn]] void fail(Position position, std::string_view cause) const;
  void warn(Position position, std::string_view cause);
  Process& process() { return program_->processes[process_]; }

  // parse_declarations.cpp
  [[nodiscard]] bool at_type(std::size_t ahead = 0) const;
  [[nodiscard]] bool at_declaration() const;
  Type type();
  void declaration(Sequence& steps);
  Declarator declarator(const Type& type);
  void initialiser(Leaf& leaf);
  ChannelType channel_type();
  Member declare(Declarator declarator);
  void declaration_step(Declarator declarator, const std::string& text, Sequence& steps);
  void parameters();
  void record_definition();
  void mtype_definition();
  std::uint32_t mtype_kind();
  std::uint32_t size(std::string_view what, std::uint32_t least, std::uint32_t most);
  [[nodiscard]] const Member* variable_named(std::string_view name) const;

  // parse_statements.cpp
  Sequence braces();
  Sequence sequence();
  void step(Sequence& out);
  StatementId statement(Sequence& out);
  Labels labels();
  StatementId unless(StatementId body, Sequence& out);
  Statement options();
  Statement compound(Statement::Kind kind);
  Statement simple_statement();
  Statement print();
  Statement after_expression(ExpressionId first);
  Statement communication(ExpressionId channel);
  Statement assignment(ExpressionId target, ExpressionId value);
  StatementId add(Statement statement);
  [[nodiscard]] std::vector<std::uint32_t> scope_numbers() const;

  // parse_shorthands.cpp: what is defined by its expansion.
  Statement inline_call(ExpressionId result);
  std::vector<std::vector<Token>> inline_arguments();
  Statement for_loop(Sequence& out);
  Statement for_messages(ExpressionId message, const std::string& text, ExpressionId channel, Sequence& out);
  Statement select(Sequence& out, Labels& labels);
  StatementId implied(Statement statement, std::string text, Position position);
  StatementId counting(ExpressionId counter, const std::string& name, Position position);
  Statement counted_loop(Sequence round, StatementId increment);

  // embedded/parse_embedded.cpp
  bool embedded_declaration();
  [[nodiscard]] bool at_embedded_statement() const;
  Statement embedded_statement();
  ExpressionId embedded_expression();
  [[nodiscard]] bool at_c_variable() const;
  Place c_variable();
  Statement c_body();
  StatementId inserted(const Insertion& insertion, Position position);

  // parse_expressions.cpp
  ExpressionId expression();
  /// These may give a record, a `run` or `_`, which only some places take.
  ExpressionId binary(int weakest = 0);
  ExpressionId unary();
  ExpressionId primary();
  ExpressionId parenthesised();
  ExpressionId built_in();
  ExpressionId named();
  ExpressionId joined(const Operator& op, ExpressionId left, ExpressionId right, Position position);
  [[nodiscard]] bool continues(std::string_view symbol) const;
  ExpressionId make(Expression expression);
  ExpressionId constant(std::int32_t value, Position position);
  ExpressionId arithmetic(Op op, ExpressionId left, ExpressionId right, Position position);
  ExpressionId connect(Formula::Kind connective, std::vector<ExpressionId> operands, Position position);
  ExpressionId remember_text(ExpressionId id, std::size_t mark);
  ExpressionId plain_value(ExpressionId id) const;

  // parse_references.cpp
  Place place();
  Place selectors(const Token& name, Member member);
  ExpressionId reference(const Place& place);
  [[nodiscard]] bool at_remote_reference() const;
  ExpressionId remote_reference();
  ExpressionId channel(ExpressionId id) const;
  ExpressionId enclosed_expression();
  ExpressionId run();
  ExpressionId poll(ExpressionId subject);
  void values(std::vector<ExpressionId>& out);
  void enclosed_values(std::vector<ExpressionId>& out);
  void patterns(std::vector<ExpressionId>& out);
  ExpressionId as_test(ExpressionId pattern);
  void spread(ExpressionId id, std::vector<ExpressionId>& out);
  void for_each_cell(const Member& member, std::uint32_t base, std::vector<std::uint32_t>& indices,
                     const std::function<void(std::uint32_t leaf)>& visit) const;

  Model* model_;
  Program* program_;
  Preprocessor* preprocessor_;
  Guest* guest_;
  Cursor in_;
  Dialect dialect_ = Dialect::plain;
  std::uint32_t depth_ = 0;
  std::uint32_t open_brackets_ = 0;

  std::vector<Scope> scopes_{Scope{}};
  std::uint32_t scope_count_ = 0;
  std::vector<Record> records_;
  std::map<std::string_view, std::uint32_t> record_names_;
  std::map<std::string_view, std::uint32_t> mtype_kinds_;
  std::map<std::string_view, Expression> mtype_names_;
  std::map<std::string_view, Inline> inlines_;
  std::map<std::string, ProcessId, std::less<>> process_names_;
  Table<ProcessId, Exports> exports_;
  std::vector<std::pair<std::string, std::vector<Token>>> ltl_blocks_;
  std::vector<std::pair<ExpressionId, std::string>> remote_labels_;
  std::uint32_t unnamed_ltl_blocks_ = 0;
  std::size_t inlined_tokens_ = 0;
  std::size_t cells_ = 0;
  bool in_record_ = false;

  ProcessId process_ = none<ProcessId>;
  /// No statement of the body has begun, so a declaration costs no step.
  bool leading_ = true;
  std::vector<LabelUse> jumps_;
  /// The C function in which the text being read replaces a statement.
  std::string c_function_;
  /// For each inline being expanded, the variable that its `return` assigns.
  std::vector<ExpressionId> inline_results_;
  /// For each scope, the counter that its `for (message in channel)` loops share.
  std::map<std::uint32_t, ExpressionId> message_counters_;
};

}  // namespace trawl::promela
