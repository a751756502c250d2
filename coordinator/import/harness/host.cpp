#include "coordinator/import/harness/host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "coordinator/import/harness/obligations.hpp"
#include "coordinator/import/harness/units.hpp"
#include "coordinator/import/promela/importer.hpp"

namespace trawl::harness {
namespace {

using Kind = Extraction::Kind;

constexpr auto promela_types =
    std::to_array<std::string_view>({"bit", "bool", "byte", "chan", "int", "mtype", "pid", "short"});

/// The NAME of a line `#include "_modex_NAME.pml"`, or nothing.
std::string included_function(const Excerpt& line) {
  constexpr std::string_view opening = "\"_modex_";
  const std::size_t begin = line.text.find(opening);
  if (!rest_of(line).text.starts_with('#') || begin == std::string::npos) return "";
  const std::string rest = line.text.substr(begin + opening.size());
  return rest.substr(0, rest.find_first_of(".\""));
}

}  // namespace

void require_functions(const Harness& harness, const c::Program& program, const Sources& sources) {
  for (const Extraction& extraction : harness.extractions) {
    const auto is_meant = [&](const c::Function& function) { return covers(extraction, function, sources); };
    if (std::ranges::any_of(program.functions, is_meant)) continue;
    const auto& [name, position] = extraction.function;
    sources.fail(position, fmt::format("{} defines no function{}", extraction.file,
                                       name.empty() ? "" : " '" + name + "'"));
  }
}

Host::Host(const Harness& harness, const ImportOptions& options, Abstraction& abstraction, Model& model)
    : harness_(harness), options_(options), abstraction_(abstraction), model_(model) {
  hosting_.units = units_for(harness, options, model.sources, false);
  hosting_.program = c::parse(hosting_.units, model.sources, model.warnings);
  require_functions(harness, program(), model.sources);
  hosting_.insertions = &abstraction.insertions();
  hosting_.configure = [&abstraction](const c::Program& parsed, Builder& /*builder*/, c::Settings& settings) {
    abstraction.configure(parsed, settings);
  };
  for (const Excerpt& text : harness.functions) hosting_.functions.push_back({text.text, text.position});
  c::Settings unused;
  abstraction.configure(program(), unused);
  creations_ = abstraction.calls_of("pthread_create");
}

void Host::add_support(const std::string& text) {
  const FileId file = promela::add_generated(model_.sources, "interfaces", text);
  hosting_.support.insert(file);
  hosting_.units[0].after.push_back(file);
  has_new_c_ = true;
}

void Host::add_promela(const std::string& text, Position position) {
  hosting_.texts.push_back({text, position, true});
}

// What the tables declare for the functions that `belongs` accepts. The empty name stands for the globals.
std::string Host::declarations(const std::string& scope,
                               const std::function<bool(const std::string&)>& belongs) const {
  std::set<std::string> lines;
  for (const auto& [name, table] : harness_.tables) {
    for (const Addition& added : table.additions()) {
      if (!belongs(added.function)) continue;
      const std::string text = added.type.text + ' ' + added.name.text;
      if (text.find_first_of("\"\\;") != std::string::npos)
        model_.sources.fail(added.type.position, "expected a type and a name");
      const bool is_promelas =
          std::ranges::count(promela_types, added.type.text) > 0 && !added.name.text.starts_with('*');
      lines.insert(is_promelas ? text + "; " : fmt::format(R"(c_state "{}" "{}"; )", text, scope));
    }
  }
  return fmt::format("{}", fmt::join(lines, ""));
}

void Host::add_process(const std::string& head, const std::string& name, const std::string& parameters,
                       const std::string& body, const c::Function& function) {
  // A function that is no process of its own may be called by any.
  const auto belongs = [&](const std::string& owner) {
    const auto is_process = [&](const Extraction& each) {
      return each.function.text == owner && each.kind <= Kind::startable;
    };
    return owner == function.name ||
           (!owner.empty() && std::ranges::none_of(harness_.extractions, is_process));
  };
  add_promela(fmt::format("{} {}({}) {{ {}{} }}", head, name, parameters,
                          declarations("Local " + name, belongs), body),
              function.position);
}

void Host::add_driver(const Excerpt& driver) {
  std::string text;
  for (const Excerpt& line : lines_of(driver)) {
    const std::string name = included_function(line);
    const auto extraction = std::ranges::find(harness_.extractions, name,
                                              [](const Extraction& each) { return each.function.text; });
    if (name.empty()) {
      text += line.text;
    } else if (extraction == harness_.extractions.end()) {
      model_.sources.fail(rest_of(line).position, fmt::format("no %X names the function '{}'", name));
    } else if (extraction->kind == Kind::body) {
      text +=
          fmt::format("{}c_body({});",
                      declarations("Hidden", [&](const std::string& owner) { return owner == name; }), name);
    }
    text += '\n';
  }
  hosting_.texts.push_back({text, driver.position});
}

std::vector<std::pair<Extraction, const c::Function*>> Host::extractions(bool runs_main) const {
  std::set<std::string> started;
  std::set<std::string> written;
  for (const std::vector<Excerpt>* drivers : {&harness_.drivers, &harness_.late_drivers}) {
    for (const Excerpt& driver : *drivers) {
      const std::vector<std::string> tokens = tokens_of(model_.sources, driver);
      for (std::size_t i = 1; i < tokens.size(); ++i) {
        if (tokens[i - 1] == "run") started.insert(tokens[i]);
        if (tokens[i - 1] == "proctype") written.insert(tokens[i]);
      }
    }
  }
  const auto is_callable = [](const Extraction& each) {
    return each.kind == Kind::callable || each.kind == Kind::atomic;
  };
  runs_main &= std::ranges::all_of(harness_.extractions, is_callable);

  std::vector<std::pair<Extraction, const c::Function*>> result;
  std::set<const c::Function*> taken;
  for (const Extraction& extraction : harness_.extractions) {
    for (const c::Function& function : program().functions) {
      if (is_callable(extraction) || !covers(extraction, function, model_.sources)) continue;
      if (taken.insert(&function).second) result.emplace_back(extraction, &function);
    }
  }
  for (const c::Function& function : program().functions) {
    const std::string name = "p_" + function.name;
    if (function.body == none<c::StatementId> || taken.contains(&function) || written.contains(name))
      continue;
    if (started.contains(name)) {
      result.emplace_back(Extraction{Kind::startable}, &function);
    } else if (runs_main && function.name == "main") {
      result.emplace_back(Extraction{Kind::running}, &function);
    }
  }
  return result;
}

void Host::add_extraction(const Extraction& extraction, const c::Function& function) {
  const std::string name = "p_" + function.name;
  std::vector<std::string> arguments;
  for (const c::ObjectId parameter : function.parameters) {
    if (program()[program()[parameter].type].is_integer())
      arguments.push_back(fmt::format("argument{}", arguments.size() + 1));
  }
  const std::string list = fmt::format("{}", fmt::join(arguments, ", "));
  const std::string call = fmt::format("c_body({}, {})", function.name, list);
  if (extraction.kind == Kind::inlined) {
    add_promela(fmt::format("inline {}({}) {{ {} }}", name, list, call), function.position);
  } else if (extraction.kind == Kind::startable) {
    add_process("proctype", name, list.empty() ? "" : "int " + list, call, function);
  } else if (extraction.kind == Kind::running) {
    // The end of `main` ends its threads, unless they belong to a larger system.
    const bool ends_all = creations_ > 0 && harness_.drivers.empty() && harness_.late_drivers.empty();
    const std::string main = ends_all ? "c_body(main); c_exit" : "c_body(main)";
    add_process(fmt::format("active [{}] proctype", extraction.copies), name, "",
                function.name == "main" ? main : fmt::format("c_body({},)", function.name), function);
  }
}

void Host::lower(bool runs_main, std::function<void(promela::Program&)> adjust) && {
  const auto wanted = extractions(runs_main);
  const std::vector<promela::Text> given = std::exchange(hosting_.texts, {});
  add_promela(declarations("Global", [](const std::string& owner) { return owner.empty(); }),
              {hosting_.units[0].file, 1, 1});
  for (const auto& [extraction, function] : wanted) {
    if (extraction.kind == Kind::inlined) add_extraction(extraction, *function);
  }
  for (const Excerpt& driver : harness_.drivers) add_driver(driver);
  hosting_.texts.insert(hosting_.texts.end(), given.begin(), given.end());
  for (const auto& [extraction, function] : wanted) {
    if (extraction.kind != Kind::inlined) add_extraction(extraction, *function);
  }
  for (const Excerpt& driver : harness_.late_drivers) add_driver(driver);
  if (creations_ > 0) add_threads();

  if (has_new_c_) {
    std::vector<std::string> repeated;
    hosting_.program = c::parse(hosting_.units, model_.sources, repeated);
  }
  hosting_.adjust = std::move(adjust);
  Obligations obligations;
  hosting_.configure = [&, earlier = hosting_.configure](const c::Program& parsed, Builder& builder,
                                                         c::Settings& settings) {
    earlier(parsed, builder, settings);
    obligations.configure(parsed, builder, settings);
  };
  hosting_.observe = [&](c::Lowering& lowering, Builder& builder) { obligations.state(lowering, builder); };
  const std::set<FileId> support = hosting_.support;
  promela::import_hosted(options_, std::move(hosting_), model_);
  for (Variable& variable : model_.variables) {
    if (variable.role == Role::data && support.contains(variable.position.file))
      variable.role = Role::internal;
  }
  model_.warnings.emplace_back(
      "note: threads run under sequential consistency, whatever memory orders they name");
}

}  // namespace trawl::harness
