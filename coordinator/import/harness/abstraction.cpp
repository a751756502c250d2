#include "coordinator/import/harness/abstraction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/source/files.hpp"

namespace trawl::harness {
namespace {

using Kind = c::Statement::Kind;

constexpr std::size_t most_named = 3;
constexpr std::size_t longest_quote = 80;

std::vector<c::Subject> subjects_of(const c::Program& program, c::FunctionId function) {
  std::vector<c::Subject> subjects;
  for (std::vector<c::StatementId> open{program[function].body}; !open.empty();) {
    const c::StatementId id = open.back();
    open.pop_back();
    if (id == none<c::StatementId>) continue;
    const c::Statement& statement = program[id];
    open.insert(open.end(), statement.children.begin(), statement.children.end());
    if (statement.kind != Kind::unmodelled && statement.expression == none<c::ExpressionId>) continue;
    if (statement.kind == Kind::branch || statement.kind == Kind::loop || statement.kind == Kind::do_loop) {
      subjects.push_back({.function = function, .condition = statement.expression});
    } else if (statement.kind != Kind::selection) {
      subjects.push_back({.function = function, .statement = id});
    }
  }
  return subjects;
}

std::pair<Position, Position> extent_of(const c::Program& program, const c::Subject& subject) {
  if (subject.statement != none<c::StatementId>)
    return {program[subject.statement].position, program[subject.statement].end};
  return {program[subject.condition].position, program[subject.condition].end};
}

std::string text_between(const Sources& sources, Position begin, Position end) {
  std::string text;
  if (begin.file != end.file) return text;
  for (std::uint32_t line = begin.line; line <= end.line; ++line) {
    std::string_view whole = sources.line({begin.file, line, 1});
    if (line == end.line) whole = whole.substr(0, end.column - 1);
    if (line == begin.line) whole.remove_prefix(std::min<std::size_t>(begin.column - 1, whole.size()));
    text += whole;
  }
  return text;
}

bool defies_choice(const c::Program& program, const c::Subject& subject) {
  if (subject.statement == none<c::StatementId>) return false;
  const c::Statement& statement = program[subject.statement];
  if (statement.expression == none<c::ExpressionId>) return false;
  if (statement.kind == Kind::declaration) return !program[program[statement.object].type].is_integer();
  if (statement.kind == Kind::leave) return !program[program[subject.function].result].is_integer();
  const c::Expression& done = program[statement.expression];
  if (done.kind == c::Expression::Kind::assign) return !program[done.type].is_integer();
  return program[program.uncast(statement.expression)].kind != c::Expression::Kind::call;
}

std::string quoted(const std::string& text) {
  return fmt::format("'{}{}'", text.substr(0, longest_quote), text.size() > longest_quote ? "..." : "");
}

}  // namespace

bool covers(const Extraction& extraction, const c::Function& function, const Sources& sources) {
  if (function.body == none<c::StatementId> || function.position.file == none<FileId>) return false;
  return extraction.function.text.empty() ? sources[function.position.file].path == extraction.file
                                          : function.name == extraction.function.text;
}

void Abstraction::configure(const c::Program& program, c::Settings& settings) {
  index(program);
  settings.strict_subscripts = harness_.follows_modex();
  settings.replace = [this, &program](const c::Subject& subject) {
    return replacement(occurrence(program, subject), subject.condition != none<c::ExpressionId>);
  };
  settings.unmodelled = [this, &program](const c::Subject& subject, Position /*part*/,
                                         const std::string& cause) {
    occurrence(program, subject).cause = cause;
  };
  for (const c::Function& function : program.functions) {
    if (function.body == none<c::StatementId> || function.position.file == none<FileId>) continue;
    const auto is_atomic = [&](const Extraction& extraction) {
      return extraction.kind == Extraction::Kind::atomic && covers(extraction, function, sources_);
    };
    const auto holds_it = [&](const Excerpt& text) { return text.position.file == function.position.file; };
    if (std::ranges::any_of(harness_.extractions, is_atomic) ||
        std::ranges::any_of(harness_.functions, holds_it) ||
        std::ranges::count(harness_.linked, sources_[function.position.file].path) > 0) {
      settings.atomic.insert(function.name);
    }
  }
}

void Abstraction::define(const std::string& call, std::string text, bool leaves) {
  defined_[call + "()"] = {.text = {.text = std::move(text), .generated = true}, .leaves = leaves};
}

bool Abstraction::is_source(const c::Function& function) const {
  if (function.from_library || function.position.file == none<FileId>) return false;
  const std::string& path = sources_[function.position.file].path;
  return !path.starts_with('<') && extension_of(path) != ".prx";
}

void Abstraction::index(const c::Program& program) {
  occurrences_.clear();
  for (const c::FunctionId id : program.functions.ids()) {
    if (!is_source(program[id])) continue;
    const std::vector<c::Subject> subjects = subjects_of(program, id);
    // The statements that one macro gives all have the text of its use.
    std::map<Position, int> starts;
    for (const c::Subject& subject : subjects) ++starts[extent_of(program, subject).first];
    for (const c::Subject& subject : subjects) {
      const bool is_constant = subject.condition != none<c::ExpressionId> &&
                               program[program.uncast(subject.condition)].kind == c::Expression::Kind::number;
      const bool has_own_text = starts[extent_of(program, subject).first] == 1 && harness_.filters.empty();
      occurrence(program, subject, has_own_text).is_listed = !is_constant;
    }
  }
}

Abstraction::Occurrence& Abstraction::occurrence(const c::Program& program, const c::Subject& subject,
                                                 bool has_own_text) {
  const auto [known, added] = occurrences_.try_emplace({subject.statement, subject.condition});
  Occurrence& result = known->second;
  if (!added) return result;
  const auto [begin, end] = extent_of(program, subject);
  result.position = begin;
  result.text = subject.statement != none<c::StatementId> ? normal_form(program, subject.statement)
                                                          : normal_form(program, subject.condition);
  if (subject.function == none<c::FunctionId>) return result;
  const c::Function& function = program[subject.function];
  result.function = function.name;
  result.defies_choice = defies_choice(program, subject);
  if (!is_source(function)) return result;
  std::vector<std::string> spellings{result.text};
  if (has_own_text) spellings.push_back(text_between(sources_, begin, end));
  // The normal form of inline assembly and its like does not tell one from another.
  if (result.text.starts_with('<') && !spellings.back().empty()) result.text = key_of(spellings.back());
  result.entry = entry_for(function, spellings);
  return result;
}

const Entry* Abstraction::entry_for(const c::Function& function,
                                    const std::vector<std::string>& spellings) const {
  std::vector<std::string> names;
  for (const Extraction& extraction : harness_.extractions) {
    if (!extraction.table.empty() && covers(extraction, function, sources_))
      names.push_back(extraction.table);
  }
  names.emplace_back();
  for (const std::string& name : names) {
    const auto table = harness_.tables.find(name);
    const Entry* entry = table == harness_.tables.end() ? nullptr : table->second.find(spellings);
    if (entry != nullptr) return entry;
  }
  return nullptr;
}

c::Replacement Abstraction::replacement(const Occurrence& occurrence, bool is_condition) {
  using enum c::Replacement::Kind;
  if (const auto defined = defined_.find(occurrence.text); defined != defined_.end()) {
    return insert({defined->second.text, occurrence.function, defined->second.leaves});
  }
  if (occurrence.entry == nullptr) return {};
  const Excerpt& text = occurrence.entry->replacement;
  switch (occurrence.entry->kind) {
    case Entry::Kind::hide: return {hide};
    case Entry::Kind::always: return {is_condition ? always : hide};
    case Entry::Kind::choice:
      if (!occurrence.defies_choice) return {either};
      sources_.fail(
          text.position,
          fmt::format("choose gives a value only to an integer that is assigned or returned, and {} at "
                      "{} has none; write hide or Promela text",
                      quoted(occurrence.text), sources_.where(occurrence.position)));
    case Entry::Kind::promela: return insert({{text.text, text.position}, occurrence.function});
    case Entry::Kind::never:
      if (is_condition) return {never};
      sources_.fail(text.position, fmt::format("only a condition can be false, and {} at {} is a statement",
                                               quoted(occurrence.text), sources_.where(occurrence.position)));
    default: return {};
  }
}

c::Replacement Abstraction::insert(promela::Insertion insertion) {
  const auto [known, added] = numbers_.try_emplace(
      {insertion.text.text, insertion.text.position, insertion.function}, insertions_.size());
  if (added) insertions_.push_back(std::move(insertion));
  return {c::Replacement::Kind::foreign, known->second};
}

std::size_t Abstraction::calls_of(const std::string& function) const {
  return std::ranges::count_if(occurrences_, [&](const auto& known) {
    const Occurrence& each = known.second;
    return (each.entry == nullptr || each.entry->kind <= Entry::Kind::warn) &&
           each.text.find(function + '(') != std::string::npos;
  });
}

std::vector<const Abstraction::Occurrence*> Abstraction::in_source_order() const {
  std::vector<const Occurrence*> all;
  all.reserve(occurrences_.size());
  for (const auto& [key, occurrence] : occurrences_) all.push_back(&occurrence);
  std::ranges::stable_sort(all, {}, &Occurrence::position);
  return all;
}

void Abstraction::conclude(Model& model) const {
  std::vector<std::string> left_out;
  for (const Occurrence* each : in_source_order()) {
    if (!each->cause.empty()) {
      left_out.push_back(fmt::format("{} at {}", quoted(each->text), sources_.where(each->position)));
      model.warnings.push_back(
          sources_.diagnostic(each->position, "warning",
                              fmt::format("{} is left out: {}. Say in the table what stands for it",
                                          quoted(each->text), each->cause)));
    } else if (each->entry != nullptr && each->entry->kind == Entry::Kind::warn) {
      model.warnings.push_back(
          sources_.diagnostic(each->position, "warning", "the table warns of " + quoted(each->text)));
    }
  }
  if (left_out.empty()) return;
  if (const std::size_t count = left_out.size(); count > most_named) {
    left_out.resize(most_named);
    left_out.push_back(fmt::format("and {} more", count - most_named));
  }
  std::string& caveat = model.agenda.caveat;
  caveat +=
      fmt::format("{}the search went on without {}", caveat.empty() ? "" : "; ", fmt::join(left_out, ", "));
}

Survey Abstraction::survey() const {
  Survey result{
      .has_table = !harness_.tables.empty(), .table_path = harness_.table_path, .absent = harness_.absent};
  std::set<const Entry*> used;
  std::map<std::string, std::size_t> places;
  for (const Occurrence* each : in_source_order()) {
    used.insert(each->entry);
    if (each->entry != nullptr || (!each->is_listed && each->cause.empty()) ||
        each->position.file == none<FileId>)
      continue;
    const TableChange change{
        each->text, sources_[each->position.file].path, each->position.line, 0, each->function, each->cause};
    const auto [place, added] = places.try_emplace(each->text, result.to_add.size());
    if (added) result.to_add.push_back(change);
    if (result.to_add[place->second].cause.empty() && !change.cause.empty())
      result.to_add[place->second] = change;
  }
  // One file may be part of several tables.
  std::set<Position> accounted;
  for (const Entry* entry : used) {
    if (entry != nullptr) accounted.insert(entry->pattern.position);
  }
  for (const auto& [name, table] : harness_.tables) {
    for (const Entry& entry : table.entries()) {
      const auto& [text, position] = entry.pattern;
      if (!accounted.insert(position).second) continue;
      result.to_delete.push_back({text, sources_[position.file].path, position.line, entry.end_line});
    }
  }
  return result;
}

}  // namespace trawl::harness
