#pragma once

#include <deque>

#include "coordinator/import/c/importer.hpp"
#include "coordinator/import/promela/lexer.hpp"
#include "coordinator/import/promela/program.hpp"

namespace trawl::promela {

/// Promela text in place of a statement or a condition of the C function `function`.
struct Insertion {
  Text text;
  std::string function;
  /// The thread ends after it.
  bool leaves = false;
};

/// A C program whose functions are the bodies of Promela processes. It is empty for a plain Promela model.
/// In its texts, `c_body(f, ...)` runs the function `f` with the given integers, and `c_exit` ends the run.
struct Hosting {
  std::vector<Text> texts;
  std::vector<c::Unit> units;
  /// What `units` give.
  c::Program program;
  c::Configure configure;
  /// Adds properties, once the C is lowered.
  std::function<void(c::Lowering&, Builder&)> observe;
  /// By `Replacement::foreign`. It grows while C is lowered.
  const std::deque<Insertion>* insertions = nullptr;
  /// More C, which may name Promela's variables.
  std::vector<Text> functions;
  /// Generated files, whose statements traces leave out.
  std::set<FileId> support;
  /// The proctypes that stand for POSIX threads. The first has the thread number 1.
  std::vector<std::string> threads;
  /// Last changes to the parsed model.
  std::function<void(Program&)> adjust;
};

/// What stands in the braces of `c_code`, `c_expr` or `c_decl`.
struct Fragment {
  enum class Kind : std::uint8_t { types, functions, statement, expression };
  Kind kind = Kind::statement;
  std::vector<Token> precondition;
  std::vector<Token> tokens;
  ProcessId process = none<ProcessId>;
  /// The C function whose variables it sees, if any.
  std::string function;
};

/// A `c_state` declaration.
struct StateField {
  std::string declaration;
  /// "Global", "Hidden", or a proctype.
  std::string scope;
  std::string initial;
  Position position;

  [[nodiscard]] std::string name() const;
};

/// The control flow of a C function, in the terms of Promela. Its nodes are numbered as in `c::Flow`.
struct Outline {
  struct Edge {
    std::uint32_t to = 0;
    /// With an insertion, `otherwise` says that this is the way on which its condition fails.
    Statement statement;
    const Insertion* insertion = nullptr;
    bool otherwise = false;
  };
  struct Node {
    std::vector<Edge> edges;
    std::string label;
    /// A process that comes here keeps its turn.
    bool in_turn = false;
  };
  std::vector<Node> nodes;
  /// The nodes that have something to do, starting with the entry.
  std::vector<std::uint32_t> order;
  /// Sets the parameters; `none` if there are none to set.
  ForeignId start = none<ForeignId>;
};

/// The C that lives in a Promela model. The C importer gives it its meaning, and it holds every variable that
/// both languages name.
class Guest {
 public:
  Guest(const ImportOptions& options, Hosting hosting, Model& model);
  ~Guest();

  // guest.cpp: what the parser meets.

  [[nodiscard]] const Hosting& hosting() const { return hosting_; }
  [[nodiscard]] bool is_hosted() const { return !hosting_.units.empty(); }
  /// Whether the model has any C.
  [[nodiscard]] bool is_present() const { return is_hosted() || !fragments_.empty() || !fields_.empty(); }

  /// Forgets what an earlier parse of the model has told it.
  void restart();
  ForeignId add(Fragment fragment);
  void add(StateField field) { fields_.push_back(std::move(field)); }
  /// `address` is the first text of a `c_track`.
  void track(const Text& address);
  ForeignId exit() { return pieces_.add({.kind = Piece::Kind::exit}); }
  Outline outline(const Token& function, ProcessId process);

  [[nodiscard]] Constant constant(std::string_view name) const;
  /// The variable that `name` means in `function`, or else in the bodies of `process`; or `none`.
  [[nodiscard]] c::ObjectId object(std::string_view name, const std::string& function,
                                   ProcessId process) const;
  /// The leaf for a path such as ".a[].b" in `object`. Throws InputError unless that is an integer.
  LeafId leaf(c::ObjectId object, const std::string& path, ProcessId process, Position position,
              Program& program);

  // compile.cpp

  /// Has Clang read the fragments, and marks the leaves that they name. True if the model must be parsed
  /// again, since its outlines come from an older C program.
  bool compile(Program& program);

  // residents.cpp: the lowering.

  void begin(Builder& builder);
  /// The globals come first.
  ResidentId admit(const Program& program, ProcessId process, std::uint32_t pid, const std::string& name,
                   MachineId machine);
  VarId variable(ResidentId resident, const Program& program, LeafId id);
  StmtId start(ResidentId resident);
  StmtId clear(ResidentId resident);
  /// For a statement, `value` is a condition that is tested before the effects.
  c::Evaluation lower(ResidentId resident, ForeignId id, const std::vector<ExprId>& arguments);
  /// An atomic section of C waits as a whole. So no process rests before a step that lies within one, and the
  /// step that enters it may block on account of any later one.
  [[nodiscard]] bool lies_within_section(ForeignId id) const { return pieces_[id].lies_within; }
  [[nodiscard]] bool leads_into_section(ForeignId id) const { return pieces_[id].leads_into; }
  /// Call it when the model is otherwise complete.
  void finish();

 private:
  class SourceWriter;

  struct Piece {
    enum class Kind : std::uint8_t { fragment, edge, parameters, exit, discard };
    Kind kind = Kind::fragment;
    /// Of the fragment, or of the node that the edge leaves.
    std::uint32_t number = 0;
    std::uint32_t edge = 0;
    c::FunctionId function = none<c::FunctionId>;
    bool lies_within = false;
    bool leads_into = false;
  };
  /// Where C keeps a leaf.
  struct Home {
    c::ObjectId object = none<c::ObjectId>;
    std::string path;
  };
  /// The tree of a fragment.
  struct Compiled {
    c::FunctionId function = none<c::FunctionId>;
    c::StatementId body = none<c::StatementId>;
  };
  struct Resident {
    c::ContextId context;
    std::string process;
    std::string name;
    std::uint32_t pid = 0;
    std::map<c::FunctionId, c::Flow> flows;
  };
  /// A lowering whose model is thrown away: it shows the shape of each function.
  struct Rehearsal;

  [[nodiscard]] c::Settings settings(Builder& builder) const;
  const c::Flow& shape(c::FunctionId function);
  Outline::Edge edge(c::FunctionId function, std::uint32_t node, std::uint32_t number,
                     const Statement& caller);
  [[nodiscard]] c::FunctionId scope_of(const Fragment& fragment) const;
  void read(const std::vector<std::string>& texts);
  Compiled adopt(std::size_t number, const std::string& function);
  std::map<std::string, VarId> variables_of(const Resident& resident, c::ObjectId object);
  StmtId set_pid(ResidentId resident, std::uint32_t pid);
  StmtId run_generated(ResidentId resident, const std::string& prefix);
  StmtId set_parameters(const Resident& resident, c::FunctionId function,
                        const std::vector<ExprId>& arguments);
  StmtId halt(VarId flag);
  void excuse(ExprId condition);
  c::Evaluation lower_fragment(const Resident& resident, std::uint32_t number);

  // transients.cpp
  /// Of the variables from `first` on.
  void drop_automatics(std::uint32_t first);
  void drop_untracked();
  StmtId unset(const c::Flow& flow, const c::Flow::Edge& edge);
  void drop_unread_unknowns();

  const ImportOptions& options_;
  Hosting hosting_;
  Model& model_;
  c::Program& c_program_ = hosting_.program;

  std::vector<Fragment> fragments_;
  std::vector<StateField> fields_;
  Table<ForeignId, Piece> pieces_;
  std::map<ProcessId, std::vector<c::FunctionId>> bodies_;
  std::map<std::tuple<ProcessId, c::ObjectId, std::string>, LeafId> leaves_;
  std::map<LeafId, Home> homes_;
  /// The names in `c_track`, and where the `hidden` variables that C names are declared.
  std::set<std::string> tracked_;
  std::set<Position> hidden_;
  std::unique_ptr<Rehearsal> rehearsal_;
  /// Holds the spellings of `Hosting::functions`.
  Lexer lexer_;

  /// The generated texts that Clang has read, by unit.
  std::vector<std::string> compiled_texts_;
  std::map<std::size_t, Compiled> compiled_;

  Builder* build_ = nullptr;
  std::unique_ptr<c::Lowering> lowering_;
  Table<ResidentId, Resident> residents_;
  /// The program has ended; the run is none of the program's.
  VarId exited_ = none<VarId>;
  VarId discarded_ = none<VarId>;
  std::map<VarId, StmtId> raised_;
  /// The unknowns that `unset` has made.
  std::set<StmtId> unknowns_;
};

/// Names in the C that is generated around the fragments.
inline const std::string fragment_prefix = "trawl_fragment_";
inline const std::string locals_prefix = "trawl_locals_";
inline const std::string start_prefix = "trawl_start_";
inline const std::string clear_prefix = "trawl_clear_";

/// How Promela sees a C integer.
Scalar scalar_of(const c::Type& type);

/// Adds generated C to `sources`, under a name that no other text has.
FileId add_generated(Sources& sources, std::string_view title, const std::string& text);

/// A directive and blanks, after which C seems to stand at `position`.
std::string placed_at(const Sources& sources, Position position);

}  // namespace trawl::promela
