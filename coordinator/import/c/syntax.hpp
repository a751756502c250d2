#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/source/sources.hpp"

// A linked C program after preprocessing and type checking. What trawl cannot model is in the tree too, as
// `unmodelled`, and is refused only if it is lowered.
namespace trawl::c {

enum class TypeId : std::uint32_t {};
enum class ObjectId : std::uint32_t {};
enum class FunctionId : std::uint32_t {};
enum class ExpressionId : std::uint32_t {};
enum class StatementId : std::uint32_t {};

/// A part of an object.
struct Field {
  /// Empty for an anonymous structure or union.
  std::string name;
  TypeId type = none<TypeId>;
  std::uint64_t offset = 0;  ///< In bits.
  std::uint32_t width = 0;   ///< Of a bit-field; else 0.
};

struct Type {
  enum class Kind : std::uint8_t {
    nothing,
    boolean,
    integer,
    pointer,
    handle,  ///< A mutex, a condition variable or the like, whose members are the library's secret.
    array,
    record,
    function,
    unmodelled,
  };
  Kind kind = Kind::nothing;
  std::string name;
  std::uint64_t size = 0;  ///< In bytes; 0 if it is incomplete.
  std::uint64_t alignment = 1;
  bool is_signed = false;
  bool is_union = false;
  bool is_atomic = false;
  /// What it points to, its element, or its result.
  TypeId target = none<TypeId>;
  std::uint64_t count = 0;  ///< Of elements.
  std::vector<Field> fields;
  std::map<std::int64_t, std::string> enumerators;

  [[nodiscard]] bool is_integer() const { return kind == Kind::boolean || kind == Kind::integer; }
  [[nodiscard]] bool is_scalar() const { return kind >= Kind::boolean && kind <= Kind::handle; }
};

/// A variable, a parameter, or the storage of a literal.
struct Object {
  enum class Storage : std::uint8_t { global, thread, automatic };
  std::string name;
  TypeId type = none<TypeId>;
  Storage storage = Storage::global;
  /// Where it is declared, if not at file scope.
  FunctionId function = none<FunctionId>;
  ExpressionId initial = none<ExpressionId>;
  /// False if it is only ever declared `extern`.
  bool defined = false;
  bool is_literal = false;
  Position position;
};

struct Function {
  std::string name;
  TypeId result = none<TypeId>;
  std::vector<ObjectId> parameters;
  /// Its automatic variables, without the parameters.
  std::vector<ObjectId> locals;
  StatementId body = none<StatementId>;
  bool never_returns = false;
  /// It comes from a system header or from trawl's own C library.
  bool from_library = false;
  Position position;
};

struct Expression {
  enum class Kind : std::uint8_t {
    number,       ///< The bits of `value`. `text` is the name of an enumerator, or empty.
    string,       ///< The bytes of `text` and a zero, held by `object`.
    object,       ///< `object`. The object of a compound literal is initialised here.
    function,     ///< `function`.
    member,       ///< The field `parts[0]` of the operand, or of what it points to.
    index,        ///< The array or pointer, then the index.
    dereference,  ///< `*`
    address,      ///< `&`
    unary,        ///< `text` is one of `- + ~ !`.
    binary,       ///< `text` is the operator: arithmetic, a comparison, `&&`, `||` or the comma.
    assign,       ///< `text` is the operator without `=`.
    prefix,       ///< `++x` or `--x`; `text` is `+` or `-`.
    postfix,
    conditional,
    cast,        ///< To `type`. `value` is 1 if it is written out.
    call,        ///< The callee, then the arguments.
    list,        ///< An initialiser: each operand goes to its entry of `parts`, and the rest is zero.
    block,       ///< `({ ... })`: `statement`, then the operand if there is one.
    unmodelled,  ///< `text` names the construct.
  };
  Kind kind = Kind::unmodelled;
  TypeId type = none<TypeId>;
  std::vector<ExpressionId> operands;
  std::string text;
  std::int64_t value = 0;
  ObjectId object = none<ObjectId>;
  FunctionId function = none<FunctionId>;
  StatementId statement = none<StatementId>;
  std::vector<Field> parts;
  Position position;
  /// Just past its last character.
  Position end;
  /// It or one of its parts assigns or calls.
  bool has_effects = false;
};

struct Statement {
  enum class Kind : std::uint8_t {
    block,        ///< `children`, perhaps none. A list of declarations is no scope, and has `text` ",".
    expression,   ///< `expression`.
    declaration,  ///< Of the automatic `object`, with its initial value.
    branch,       ///< `if (expression) children[0] else children[1]`.
    loop,         ///< `for (; expression; children[1]) children[0]`; no `expression` is true.
    do_loop,      ///< `do children[0] while (expression)`.
    selection,    ///< `switch (expression) children[0]`.
    case_label,   ///< For the values `low` to `high`; then `children[0]`, as after the next two.
    default_label,
    label,  ///< `text`.
    jump,   ///< To the label `text`.
    break_out,
    go_round,    ///< `continue`
    leave,       ///< `return`, perhaps with `expression`.
    unmodelled,  ///< `text` names the construct.
  };
  Kind kind = Kind::block;
  ExpressionId expression = none<ExpressionId>;
  std::vector<StatementId> children;
  ObjectId object = none<ObjectId>;
  std::string text;
  std::int64_t low = 0;
  std::int64_t high = 0;
  Position position;
  Position end;
};

struct Program {
  Table<TypeId, Type> types;
  Table<ObjectId, Object> objects;
  Table<FunctionId, Function> functions;
  Table<ExpressionId, Expression> expressions;
  Table<StatementId, Statement> statements;
  /// The enumerators at file scope, outside system headers.
  std::map<std::string, std::int64_t> constants;

  const Type& operator[](TypeId id) const { return types[id]; }
  const Object& operator[](ObjectId id) const { return objects[id]; }
  const Function& operator[](FunctionId id) const { return functions[id]; }
  const Expression& operator[](ExpressionId id) const { return expressions[id]; }
  const Statement& operator[](StatementId id) const { return statements[id]; }
  [[nodiscard]] const Type& type_of(ExpressionId id) const { return types[expressions[id].type]; }

  /// The first of that name, preferring one with a body; `none` if there is none.
  [[nodiscard]] FunctionId function_named(std::string_view name) const;
  /// Declared in `function`, or else at file scope; `none` if there is none.
  [[nodiscard]] ObjectId object_named(std::string_view name, FunctionId function = none<FunctionId>) const;
  /// The expression without the casts around it.
  [[nodiscard]] ExpressionId uncast(ExpressionId id) const;
  /// The function that an expression such as `f` or `&f` names; else `none`.
  [[nodiscard]] FunctionId named_function(ExpressionId id) const;
};

/// The text without macros and spaces, with brackets around each binary operation: `x=(f(a,1)+2)`.
std::string normal_form(const Program& program, ExpressionId id);
/// Likewise for a statement that holds no other, without its semicolon. A declaration is `name=value`.
std::string normal_form(const Program& program, StatementId id);

}  // namespace trawl::c
