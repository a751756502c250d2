#include "coordinator/import/promela/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace trawl::promela {
namespace {

constexpr auto embedded_c =
    std::to_array<std::string_view>({"c_code", "c_decl", "c_expr", "c_state", "c_track"});

constexpr auto keywords = std::to_array<std::string_view>(
    {"D_proctype",   "_",      "_last",    "_nr_pr",  "_pid",         "_priority", "active",   "assert",
     "atomic",       "bit",    "bool",     "break",   "byte",         "chan",      "d_step",   "do",
     "else",         "empty",  "enabled",  "eval",    "false",        "fi",        "for",      "full",
     "get_priority", "goto",   "hidden",   "if",      "init",         "inline",    "int",      "len",
     "local",        "ltl",    "mtype",    "nempty",  "never",        "nfull",     "notrace",  "np_",
     "od",           "of",     "pc_value", "pid",     "printf",       "printm",    "priority", "proctype",
     "provided",     "return", "run",      "select",  "set_priority", "short",     "show",     "skip",
     "timeout",      "trace",  "true",     "typedef", "unless",       "unsigned",  "xr",       "xs"});
static_assert(std::ranges::is_sorted(keywords));

}  // namespace

void Parser::parse_model(std::vector<Token> tokens) {
  in_ = Cursor(model_->sources, std::move(tokens));
  while (!in_.at_end()) unit();
  if (program_->active.empty()) {
    fail(in_.position(), "no process would run: the model needs 'init' or an 'active proctype'");
  }
  // A formula may name what is declared after it.
  for (auto& [title, body] : ltl_blocks_) {
    program_->formulas.push_back({"ltl:" + title, parse_property(std::move(body), Dialect::temporal)});
  }
}

ExpressionId Parser::parse_property(std::vector<Token> tokens, Dialect dialect) {
  in_ = Cursor(model_->sources, std::move(tokens));
  dialect_ = dialect;
  const bool in_braces = in_.accept("{");
  const ExpressionId property = expression();
  while (in_.accept(";")) continue;
  if (in_braces) in_.expect("}");
  if (!in_.at_end()) in_.expected("an operator");
  return property;
}

void Parser::unit() {
  if (in_.accept(";") || embedded_declaration()) return;
  if (in_.is("active") || in_.is("proctype") || in_.is("D_proctype") || in_.is("init")) return proctype();
  if (in_.is("never") || in_.is("trace") || in_.is("notrace")) return observer();
  if (in_.accept("typedef")) return record_definition();
  if (in_.accept("inline")) return inline_definition();
  if (in_.accept("ltl")) return ltl_block();
  if (!at_declaration()) in_.expected("a declaration, a proctype, 'init', 'inline', 'never' or 'ltl'");
  Sequence no_steps;
  declaration(no_steps);
}

void Parser::proctype() {
  const Position start = in_.position();
  std::uint32_t active = 0;
  if (in_.accept("init")) {
    active = 1;
    begin_process({.name = "init", .position = start});
  } else {
    if (in_.accept("active")) active = in_.is("[") ? size("number of processes", 0, max_processes) : 1;
    const bool deterministic = in_.accept("D_proctype");
    if (!deterministic) in_.expect("proctype");
    const Token title = new_name("the name of a proctype");
    begin_process(
        {.name = std::string(title.text), .deterministic = deterministic, .position = title.position});
    parameters();
  }
  program_->active.insert(program_->active.end(), active, process_);
  if (program_->active.size() > max_processes) fail(start, "more than 255 processes would run at once");
  process().priority = priority_clause();
  if (in_.accept("provided")) {
    in_.expect("(");
    process().provided = enclosed_expression();
    in_.expect(")");
  }
  finish_process();
}

void Parser::observer() {
  const Token word = in_.take();
  Process observer{.kind = word.text == "trace" ? Process::Kind::trace : Process::Kind::notrace,
                   .name = std::string(word.text),
                   .position = word.position};
  if (word.text == "never") {
    const auto claims = std::ranges::count(program_->processes, Process::Kind::claim, &Process::kind);
    observer.kind = Process::Kind::claim;
    observer.name = in_.is("{") ? fmt::format("never_{}", claims) : std::string(name("'{' or a name").text);
  }
  begin_process(std::move(observer));
  finish_process();
}

void Parser::begin_process(Process process) {
  process_ = ProcessId{program_->processes.size()};
  if (!process_names_.emplace(process.name, process_).second) {
    fail(process.position, fmt::format("'{}' is already defined", process.name));
  }
  check_count(process_names_.size(), max_list_length, "proctypes and claims", model_->sources,
              process.position);
  program_->processes.add(std::move(process));
  exports_.add({});
  scopes_.push_back({.number = ++scope_count_});
}

void Parser::finish_process() {
  in_.expect("{");
  Sequence body = sequence();
  process().body = std::move(body);
  process().end = in_.expect("}").position;
  for (const LabelUse& use : jumps_) resolve_jump(use);
  jumps_.clear();
  scopes_.pop_back();
  process_ = none<ProcessId>;
  leading_ = true;
}

// Each expansion of an inline has its own labels, so the nearest one is meant.
void Parser::resolve_jump(const LabelUse& use) {
  Statement& jump = program_->statements[use.jump];
  const std::vector<LabelUse>& labels = exports_[process_].labels[jump.name];
  if (labels.empty()) fail(jump.position, fmt::format("'{}' has no label '{}'", process().name, jump.name));
  const auto nearness = [&](const LabelUse& label) {
    const auto apart = std::ranges::mismatch(label.scopes, use.scopes).in1;
    return std::pair(apart - label.scopes.begin(), apart == label.scopes.end());
  };
  jump.label = std::ranges::max_element(labels.rbegin(), labels.rend(), {}, nearness)->label;
}

void Parser::inline_definition() {
  const Token title = new_name("the name of an inline");
  Inline definition;
  in_.expect("(");
  while (!in_.accept(")")) {
    if (!definition.parameters.empty()) in_.expect(",");
    definition.parameters.push_back(name("the name of a parameter").text);
    check_count(definition.parameters.size(), max_list_length, "parameters", model_->sources, title.position);
  }
  definition.body = in_.take_braces();
  inlines_[title.text] = std::move(definition);
}

void Parser::ltl_block() {
  const Position position = in_.position();
  std::string title =
      in_.is("{") ? fmt::format("ltl_{}", unnamed_ltl_blocks_++) : std::string(name("'{' or a name").text);
  check_count(ltl_blocks_.size() + 1, max_list_length, "formulas", model_->sources, position);
  for (const auto& block : ltl_blocks_) {
    if (block.first == title) fail(position, fmt::format("there is already a formula named '{}'", title));
  }
  ltl_blocks_.emplace_back(std::move(title), ended(in_.take_braces(), position));
}

void Parser::finish() {
  std::size_t widest_message = 0;
  for (const Leaf& leaf : program_->leaves) {
    if (leaf.channel) widest_message = std::max(widest_message, leaf.channel->fields.size());
  }
  for (Statement& statement : program_->statements) {
    if (statement.kind == Statement::Kind::run) resolve_run(statement);
    if (statement.kind == Statement::Kind::send && widest_message > 0 &&
        statement.arguments.size() > widest_message) {
      fail(statement.position, fmt::format("no channel carries {} fields", statement.arguments.size()));
    }
    for (const ExpressionId target : program_->targets(statement)) {
      program_->leaves[(*program_)[target].leaf].writers.insert(statement.owner);
    }
  }
  for (const auto& [reference, label] : remote_labels_)
    resolve_label(program_->expressions[reference], label);
  number_channels(program_->globals, program_->global_channels);
  for (Process& each : program_->processes) number_channels(each.leaves, each.channels);
}

void Parser::resolve_label(Expression& reference, const std::string& name) {
  const std::vector<LabelUse>& labels = exports_[reference.process].labels[name];
  const std::string& owner = (*program_)[reference.process].name;
  if (labels.empty()) fail(reference.position, fmt::format("'{}' has no label '{}'", owner, name));
  if (labels.size() > 1) {
    warn(reference.position,
         fmt::format("'{}' has {} labels named '{}'; this means the first", owner, labels.size(), name));
  }
  reference.label = labels.front().label;
  program_->labels[reference.label].referenced = true;
}

void Parser::resolve_run(Statement& run) {
  const auto found = process_names_.find(run.name);
  if (found == process_names_.end() || (*program_)[found->second].kind != Process::Kind::proctype) {
    fail(run.position, fmt::format("there is no proctype '{}'", run.name));
  }
  run.process = found->second;
  const std::size_t wanted = (*program_)[run.process].parameters.size();
  if (run.arguments.size() != wanted) {
    fail(run.position, fmt::format("'{}' takes {} {}, not {}", run.name, wanted,
                                   wanted == 1 ? "argument" : "arguments", run.arguments.size()));
  }
}

void Parser::number_channels(const std::vector<LeafId>& leaves, std::uint32_t& count) {
  for (const LeafId id : leaves) {
    Leaf& leaf = program_->leaves[id];
    if (!leaf.channel) continue;
    leaf.first_channel = count;
    count += leaf.cells();
    if (count > max_channels) fail(leaf.position, "more than 255 channels would exist at once");
  }
}

std::int32_t Parser::priority_clause() {
  if (!in_.accept("priority")) return 1;
  program_->has_priorities = true;
  const Expression level = (*program_)[primary()];
  if (level.kind != Expression::Kind::constant || level.value < 1 || level.value > 255) {
    fail(level.position, "a priority is a number from 1 to 255");
  }
  return level.value;
}

Token Parser::name(std::string_view what) {
  if (in_.peek().kind != Token::Kind::name || std::ranges::binary_search(keywords, in_.peek().text) ||
      std::ranges::binary_search(embedded_c, in_.peek().text)) {
    in_.expected(what);
  }
  return in_.take();
}

Token Parser::new_name(std::string_view what) {
  const Token token = name(what);
  const std::string_view text = token.text;
  const auto process = process_names_.find(text);
  if (variable_named(text) != nullptr || record_names_.contains(text) || mtype_names_.contains(text) ||
      inlines_.contains(text) ||
      (process != process_names_.end() && (*program_)[process->second].kind == Process::Kind::proctype)) {
    fail(token.position, fmt::format("'{}' is already declared", text));
  }
  return token;
}

void Parser::fail(Position position, std::string_view cause) const { model_->sources.fail(position, cause); }

void Parser::warn(Position position, std::string_view cause) {
  std::string warning = model_->sources.diagnostic(position, "warning", cause);
  if (std::ranges::count(model_->warnings, warning) == 0) model_->warnings.push_back(std::move(warning));
}

}  // namespace trawl::promela
