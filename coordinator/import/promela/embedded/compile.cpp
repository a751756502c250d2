#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <utility>

#include "coordinator/import/promela/embedded/guest.hpp"

namespace trawl::promela {
namespace {

/// What embedded C may take for granted in Spin's verifier.
constexpr std::string_view verifier_names =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
    "#define Printf printf\ntypedef unsigned char uchar;\n";

/// The variable that a leaf is part of, or the first field in the rest of a path.
std::string head_of(std::string_view path) { return std::string(path.substr(0, path.find_first_of("[."))); }

std::string_view c_type(Scalar type) {
  if (type.is_signed) return type.bits > 16 ? "int" : "short";
  return type.bits > 8 ? "unsigned int" : "unsigned char";
}

/// What is left to declare of a leaf, inside some of the records around it.
struct Rest {
  const Leaf* leaf;
  std::string_view path;
  std::size_t dimension = 0;
  std::size_t depth = 0;
};

/// Declares the members that `rests` belong to, and in `records` the structures that those need.
std::string members(std::span<const Rest> rests, std::set<std::string>& known, std::string& records) {
  std::string text;
  for (std::size_t begin = 0, end = 0; begin < rests.size(); begin = end) {
    const Rest& first = rests[begin];
    std::string name = head_of(first.path);
    const bool is_array = first.path.substr(name.size()).starts_with('[');
    const std::size_t length = name.size() + (is_array ? 2 : 0);
    std::vector<Rest> inner;
    for (; end < rests.size() && head_of(rests[end].path) == name; ++end) {
      const Rest& rest = rests[end];
      if (rest.path.size() == length) continue;
      inner.push_back(
          {rest.leaf, rest.path.substr(length + 1), rest.dimension + (is_array ? 1 : 0), rest.depth + 1});
    }
    if (is_array) name += fmt::format("[{}]", first.leaf->dimensions[first.dimension]);
    std::string type(c_type(first.leaf->type));
    if (!inner.empty()) {
      type = "struct " + first.leaf->records[first.depth];
      const std::string body = members(inner, known, records);
      if (known.insert(type).second) records += fmt::format("{} {{ {}}};\n", type, body);
    }
    text += fmt::format("{} {}; ", type, name);
  }
  return text;
}

}  // namespace

FileId add_generated(Sources& sources, std::string_view title, const std::string& text) {
  return sources.add(fmt::format("<{} {:08x}>", title, std::hash<std::string>{}(text)&UINT32_MAX), text);
}

std::string placed_at(const Sources& sources, Position position) {
  constexpr std::uint32_t widest_indent = 200;
  std::string path;
  for (const char c : sources[position.file].path)
    path += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return fmt::format("\n#line {} \"{}\"\n{:{}}", position.line, path, "",
                     std::clamp(position.column, 1U, widest_indent) - 1);
}

/// Writes the fragments as C, around the structures through which Spin's verifier shows them its state.
class Guest::SourceWriter {
 public:
  SourceWriter(Guest& guest, const Program& program) : guest_(guest), program_(program) {}

  /// The text that follows each unit.
  std::vector<std::string> write() {
    std::vector<std::string> code(std::max<std::size_t>(guest_.hosting_.units.size(), 1));
    std::string types;
    for (std::size_t i = 0; i < guest_.fragments_.size(); ++i) {
      const Fragment& fragment = guest_.fragments_[i];
      if (fragment.kind == Fragment::Kind::types) types += spelled_in_c(fragment, fragment.tokens);
      if (fragment.kind == Fragment::Kind::functions) code[0] += spelled_in_c(fragment, fragment.tokens);
    }
    for (std::size_t i = 0; i < guest_.fragments_.size(); ++i) {
      const Fragment& fragment = guest_.fragments_[i];
      if (fragment.kind >= Fragment::Kind::statement) code[unit_of(fragment)] += function(i);
    }
    for (std::size_t unit = 0; unit < code.size(); ++unit) {
      if (unit == 0) code[0] = types + state(true) + code[0] + life_cycles();
      if (unit > 0 && !code[unit].empty()) code[unit] = state(false) + code[unit];
    }
    return code;
  }

  /// The leaves of `owner` that C holds.
  [[nodiscard]] std::vector<LeafId> shared(ProcessId owner) const {
    std::vector<LeafId> result;
    std::set<std::string> paths;
    for (const LeafId id : leaves_of(owner)) {
      const Leaf& leaf = program_[id];
      const bool wanted =
          (shares_globals_ && owner == none<ProcessId>) || named_.contains({owner, head_of(leaf.name)});
      if (wanted && is_promelas(leaf) && paths.insert(leaf.name).second) result.push_back(id);
    }
    return result;
  }

 private:
  [[nodiscard]] const std::vector<LeafId>& leaves_of(ProcessId owner) const {
    return owner == none<ProcessId> ? program_.globals : program_[owner].leaves;
  }

  static bool is_promelas(const Leaf& leaf) {
    return !leaf.foreign && leaf.type.kind != Scalar::Kind::channel;
  }

  [[nodiscard]] std::string scope_name(ProcessId owner) const {
    return owner == none<ProcessId> ? "Global" : program_[owner].name;
  }

  [[nodiscard]] const Leaf* variable(ProcessId owner, std::string_view name) const {
    for (const LeafId id : leaves_of(owner)) {
      if (is_promelas(program_[id]) && head_of(program_[id].name) == name) return &program_[id];
    }
    return nullptr;
  }

  [[nodiscard]] bool has_member(ProcessId owner, std::string_view name) const {
    return variable(owner, name) != nullptr || (owner != none<ProcessId> && name == "_pid") ||
           std::ranges::any_of(guest_.fields_, [&](const StateField& field) {
             return field.scope == scope_name(owner) && field.name() == name;
           });
  }

  /// How C names a member of the state.
  std::string member(ProcessId owner, std::string_view name) {
    named_.emplace(owner, name);
    return fmt::format("{}.{}", owner == none<ProcessId> ? "now" : locals_prefix + program_[owner].name,
                       name);
  }

  /// The C for the name at `at` and for what it qualifies; `at` moves to the last token that this takes.
  std::string resolved(const Fragment& fragment, std::span<const Token> tokens, std::size_t& at) {
    const std::string_view name = tokens[at].text;
    const std::string_view joint = at + 2 < tokens.size() ? tokens[at + 1].text : "";
    const bool in_process = fragment.process != none<ProcessId>;
    const bool is_own = in_process && name == 'P' + program_[fragment.process].name;
    const bool names_globals = name == "now" && joint == ".";
    const bool names_locals =
        joint == "->" && in_process && (is_own || (guest_.is_hosted() && name.starts_with("Pp_")));
    if (names_globals || names_locals) {
      const ProcessId owner = names_globals ? none<ProcessId> : fragment.process;
      const std::string_view field = tokens[at += 2].text;
      // Modex writes the variables of the C program in the same way.
      return has_member(owner, field) || !guest_.is_hosted() ? member(owner, field) : std::string(field);
    }
    shares_globals_ |= name == "now";
    const Leaf* global = variable(none<ProcessId>, name);
    return global != nullptr && global->hidden ? member(none<ProcessId>, name) : std::string(name);
  }

  std::string spelled_in_c(const Fragment& fragment, std::span<const Token> tokens) {
    std::string text;
    bool in_directive = false;
    Position previous;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      // A backslash keeps a directive from Promela's preprocessor.
      const bool escaped = tokens[i].text == "\\" && i + 1 < tokens.size() && tokens[i + 1].text == "#";
      const bool opens = escaped || (tokens[i].starts_line && tokens[i].text == "#");
      const Token& token = tokens[i += escaped ? 1 : 0];
      const bool moved = token.position.file != previous.file || token.position.line != previous.line;
      if (opens || (moved && (token.starts_line || !in_directive))) {
        text += placed_at(guest_.model_.sources, token.position);
        in_directive = opens;
      } else if (token.spaced) {
        text += ' ';
      }
      previous = token.position;
      // A header of the user's may name any global.
      shares_globals_ |= in_directive && token.kind == Token::Kind::string;
      const bool is_field = i > 0 && (tokens[i - 1].text == "." || tokens[i - 1].text == "->");
      text += token.kind == Token::Kind::name && !is_field ? resolved(fragment, tokens, i)
                                                           : std::string(token.text);
    }
    return in_directive ? text + '\n' : text;
  }

  [[nodiscard]] std::size_t unit_of(const Fragment& fragment) const {
    const c::FunctionId scope = guest_.scope_of(fragment);
    if (scope == none<c::FunctionId>) return 0;
    const std::vector<c::Unit>& units = guest_.hosting_.units;
    const auto unit = std::ranges::find(units, guest_.c_program_[scope].position.file, &c::Unit::file);
    return unit == units.end() ? 0 : unit - units.begin();
  }

  /// It starts with stand-ins for the variables of the function around the fragment: see `adopt`.
  std::string function(std::size_t number) {
    const Fragment& fragment = guest_.fragments_[number];
    const c::Program& c_program = guest_.c_program_;
    const c::FunctionId scope = guest_.scope_of(fragment);
    std::string stand_ins;
    std::set<std::string_view> seen;
    for (const std::vector<Token>* tokens : {&fragment.precondition, &fragment.tokens}) {
      for (const Token& token : *tokens) {
        if (scope == none<c::FunctionId> || token.kind != Token::Kind::name ||
            !seen.insert(token.text).second)
          continue;
        const c::ObjectId local = c_program.object_named(token.text, scope);
        if (local == none<c::ObjectId> || c_program[local].function != scope) continue;
        stand_ins += fmt::format("__typeof__({}) {}; ", c_program[c_program[local].type].name, token.text);
      }
    }
    std::string body = spelled_in_c(fragment, fragment.tokens);
    const std::string precondition = spelled_in_c(fragment, fragment.precondition);
    if (fragment.kind == Fragment::Kind::statement) {
      if (!precondition.empty()) body = check(fragment, precondition) + ';' + body;
    } else {
      if (!precondition.empty()) body = fmt::format("{}, ({})", check(fragment, precondition), body);
      body = fmt::format("({0}); !!({0})", body);
    }
    return fmt::format("\nvoid {}{}(void) {{ {}{{{};}} }}\n", fragment_prefix, number, stand_ins, body);
  }

  [[nodiscard]] std::string check(const Fragment& fragment, const std::string& condition) const {
    return fmt::format("{}assert(!!({}))",
                       placed_at(guest_.model_.sources, fragment.precondition[0].position), condition);
  }

  std::string structure(ProcessId owner, std::string& records) {
    std::vector<Rest> rests;
    for (const LeafId id : shared(owner)) rests.push_back({&program_[id], program_[id].name});
    std::string text = members(rests, records_, records);
    if (named_.contains({owner, "_pid"})) text += "unsigned char _pid; ";
    for (const StateField& field : guest_.fields_) {
      if (field.scope != scope_name(owner)) continue;
      text += placed_at(guest_.model_.sources, field.position) + field.declaration + ";\n";
    }
    return text.empty() ? "char trawl_nothing; " : text;
  }

  [[nodiscard]] bool has_locals(ProcessId id) const {
    const auto next = named_.lower_bound({id, ""});
    return (next != named_.end() && next->first == id) ||
           std::ranges::count(guest_.fields_, program_[id].name, &StateField::scope) > 0;
  }

  std::string state(bool defines) {
    const std::string_view linkage = defines ? "" : "extern ";
    records_.clear();
    std::string records;
    std::string initial;
    std::string text;
    for (const StateField& field : guest_.fields_) {
      const std::string place = placed_at(guest_.model_.sources, field.position);
      const std::string value = field.initial.empty() || !defines ? "" : " = " + field.initial;
      if (field.scope == "Hidden")
        text += fmt::format("{}{}{}{};\n", place, linkage, field.declaration, value);
      if (field.scope == "Global" && !value.empty())
        initial += fmt::format("{}.{}{},", place, field.name(), value);
    }
    text += fmt::format("typedef struct State {{ {}}} State;\n", structure(none<ProcessId>, records));
    // A program may have a `now` of its own.
    if (shares_globals_ || !initial.empty() || named_.lower_bound({none<ProcessId>, ""}) != named_.end()) {
      text += fmt::format("{}State now{};\n", linkage, initial.empty() ? "" : " = {" + initial + '}');
    }
    for (const ProcessId id : program_.processes.ids()) {
      if (!has_locals(id)) continue;
      text += fmt::format("{0}_Thread_local struct {1}{2} {{ {3}}} {1}{2};\n", linkage, locals_prefix,
                          program_[id].name, structure(id, records));
    }
    return '\n' + records + text;
  }

  /// What a process does to its `c_state` when it starts and when it dies.
  [[nodiscard]] std::string life_cycles() const {
    std::string text;
    for (const Process& process : program_.processes) {
      if (std::ranges::count(guest_.fields_, process.name, &StateField::scope) == 0) continue;
      const std::string locals = locals_prefix + process.name;
      text += fmt::format("\nvoid {}{}(void) {{", start_prefix, process.name);
      for (const StateField& field : guest_.fields_) {
        if (field.scope != process.name || field.initial.empty()) continue;
        text += fmt::format("{}{}.{} = {};", placed_at(guest_.model_.sources, field.position), locals,
                            field.name(), field.initial);
      }
      text += fmt::format("}}\nvoid {0}{1}(void) {{ {2} = (struct {2}){{0}}; }}\n", clear_prefix,
                          process.name, locals);
    }
    return text;
  }

  Guest& guest_;
  const Program& program_;
  std::set<std::pair<ProcessId, std::string>> named_;
  std::set<std::string> records_;
  bool shares_globals_ = false;
};

c::FunctionId Guest::scope_of(const Fragment& fragment) const {
  if (!fragment.function.empty()) return c_program_.function_named(fragment.function);
  for (const Token& token : fragment.tokens) {
    const c::ObjectId local =
        token.kind == Token::Kind::name ? object(token.text, "", fragment.process) : none<c::ObjectId>;
    if (local != none<c::ObjectId> && c_program_[local].function != none<c::FunctionId>)
      return c_program_[local].function;
  }
  return none<c::FunctionId>;
}

// The fragment becomes a statement of the function around it, whose variables replace their stand-ins.
Guest::Compiled Guest::adopt(std::size_t number, const std::string& function) {
  const c::FunctionId own = c_program_.function_named(fragment_prefix + std::to_string(number));
  const std::vector<c::StatementId> parts = c_program_[c_program_[own].body].children;
  const c::FunctionId scope = function.empty() ? own : c_program_.function_named(function);
  if (scope == own) return {own, parts.back()};
  std::map<c::ObjectId, c::ObjectId> originals;
  const std::vector<c::ObjectId> locals = std::exchange(c_program_.functions[own].locals, {});
  for (std::size_t i = 0; i < locals.size(); ++i) {
    if (i + 1 < parts.size()) {
      originals[locals[i]] = c_program_.object_named(c_program_[locals[i]].name, scope);
    } else {
      c_program_.objects[locals[i]].function = scope;
      c_program_.objects[locals[i]].name.insert(0, "c_code.");
      c_program_.functions[scope].locals.push_back(locals[i]);
    }
  }
  for (c::Expression& expression : c_program_.expressions) {
    if (originals.contains(expression.object)) expression.object = originals[expression.object];
  }
  c_program_.functions[own].body = parts.back();
  return {scope, parts.back()};
}

bool Guest::compile(Program& program) {
  if (fragments_.empty() && fields_.empty()) return false;
  for (const StateField& field : fields_) {
    if (field.scope == "Global" || field.scope == "Hidden" ||
        std::ranges::count(program.processes, field.scope, &Process::name) > 0)
      continue;
    model_.sources.fail(field.position, fmt::format("there is no proctype '{}'", field.scope));
  }
  SourceWriter writer(*this, program);
  const std::vector<std::string> texts = writer.write();
  if (texts != compiled_texts_) {
    read(texts);
    if (is_hosted()) return true;
  }
  std::vector<ProcessId> owners{none<ProcessId>};
  for (const ProcessId id : program.processes.ids()) owners.push_back(id);
  for (const ProcessId owner : owners) {
    for (const LeafId id : writer.shared(owner)) {
      Leaf& leaf = program.leaves[id];
      homes_[id] = {
          c_program_.object_named(owner == none<ProcessId> ? "now" : locals_prefix + program[owner].name),
          '.' + leaf.name};
      leaf.foreign = true;
      if (std::exchange(leaf.hidden, false)) hidden_.insert(leaf.position);
      leaf.writers.insert(none<ProcessId>);
    }
  }
  return false;
}

void Guest::read(const std::vector<std::string>& texts) {
  std::vector<c::Unit> units = hosting_.units;
  if (units.empty()) {
    const std::string folder = std::filesystem::path(options_.path).parent_path();
    units.push_back({add_generated(model_.sources, "embedded C", std::string(verifier_names) + texts[0]),
                     {"-I" + (folder.empty() ? "." : folder)}});
    for (const std::string& define : options_.defines) units[0].flags.push_back("-D" + define);
    for (const std::string& each : options_.include_folders) units[0].flags.push_back("-I" + each);
  }
  for (std::size_t i = 0; i < hosting_.units.size(); ++i) {
    if (!texts[i].empty()) units[i].after.push_back(add_generated(model_.sources, "embedded C", texts[i]));
  }
  std::vector<std::string> scopes;
  for (const Fragment& fragment : fragments_) {
    const c::FunctionId scope = scope_of(fragment);
    scopes.push_back(scope == none<c::FunctionId> ? "" : c_program_[scope].name);
  }
  std::vector<std::string> warnings;
  c_program_ = c::parse(units, model_.sources, warnings);
  for (std::string& warning : warnings) {
    if (std::ranges::count(model_.warnings, warning) == 0) model_.warnings.push_back(std::move(warning));
  }
  compiled_texts_ = texts;
  for (std::size_t i = 0; i < fragments_.size(); ++i) {
    if (fragments_[i].kind >= Fragment::Kind::statement) compiled_[i] = adopt(i, scopes[i]);
  }
}

}  // namespace trawl::promela
