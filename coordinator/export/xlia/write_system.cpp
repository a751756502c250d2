#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "common/errors.hpp"
#include "coordinator/export/xlia/writer.hpp"

namespace trawl::xlia {
namespace {

/// Words that would be misread as names, here or by DIVERSITY.
constexpr std::string_view reserved =
    " abort abs absent and bool break buffer call channel checksat choice clock const contains continue ctor "
    "destroy "
    "disable do else elseif empty enable env event exists exit false final for forall fork full goto guard "
    "iabort "
    "idisable ienable if in init inout input instance int join lambda machine macro max message min model "
    "new "
    "newfresh nonempty not or out output port present procedure restart resume return routine rtc run "
    "schedule self "
    "signal size start state step_mark stop string suspend system tguard time transition true type var via "
    "wait while xor ";

std::string identifier(std::string_view wanted) {
  constexpr std::size_t longest = 60;
  std::string name;
  for (const char c : wanted.substr(0, longest)) {
    const bool plain = std::isalnum(static_cast<unsigned char>(c)) != 0;
    if (plain || (!name.empty() && name.back() != '_')) name += plain ? c : '_';
  }
  if (name.ends_with('_')) name.pop_back();
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0) name.insert(0, "n");
  return reserved.find(" " + name + " ") == std::string_view::npos ? name : name + "_";
}

std::string unique_among(std::set<std::string>& names, std::string_view wanted) {
  const std::string base = identifier(wanted);
  std::string name = base;
  for (std::size_t number = names.size(); !names.insert(name).second; ++number)
    name = fmt::format("{}_{}", base, number);
  return name;
}

const char* zero_of(Sort sort) {
  constexpr const char* zeros[] = {"false", "0", "0", "\"\""};
  return zeros[index_of(sort)];
}

std::string indented(std::string_view text) {
  std::string result;
  std::size_t depth = 0;
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(end + 1)) {
    end = text.find('\n');
    const std::string_view line = text.substr(0, end);
    if (line.starts_with('}')) --depth;
    const bool is_section = line.starts_with('@') && line.ends_with(':') && depth > 0;
    result.append(2 * (depth - (is_section ? 1 : 0)), ' ').append(line) += '\n';
    if (line.ends_with('{') || line.starts_with("{ |")) ++depth;
  }
  return result;
}

}  // namespace

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "(" : ", ") + item;
  return text.empty() ? text : text + ")";
}

Writer::Writer(const Model& model) : model_(&model), outline_(model), bounds_(model) {
  if (outline_.delay != none<VarId>) variables_[outline_.delay] = "$delay";
  for (const Drawing& drawing : outline_.drawings) {
    const Machine& machine = model.machines[drawing.machine];
    drawn_[drawing.machine] = unique(machine.name);
    if (!drawing.keeps_control) dropped_.insert(machine.control);
  }
}

void Writer::lacks(std::string_view construct, Position position) const {
  const std::string cause = fmt::format("cannot export as xLIA, which has no way to write {}", construct);
  if (position.file != none<FileId>) model_->sources.fail(position, cause);
  throw InputError(fmt::format("{}: error: {}", model_->name, cause));
}

void Writer::spend(std::size_t amount) {
  spent_ += amount;
  if (spent_ > max_source_bytes / 8) lacks("a model of this size");
}

std::string Writer::unique(std::string_view wanted) { return unique_among(names_, wanted); }

std::string Writer::helper(std::string_view wanted, std::string_view type) {
  std::string name = unique(wanted);
  declarations_ += fmt::format("transient var {} {};\n", type, name);
  return name;
}

const std::string& Writer::variable(VarId id) {
  const auto [entry, added] = variables_.try_emplace(id);
  if (!added) return entry->second;
  const Variable& declared = model_->variables[id];
  const bool is_clock = declared.role == Role::clock && outline_.delay != none<VarId>;
  std::string type = fmt::format("{}{}", is_clock ? "clock " : "", type_name(declared.sort));
  const std::string zero = zero_of(declared.sort);
  std::string value = zero;
  if (!declared.dimensions.empty()) {
    type += fmt::format("[{}]", declared.cells());
    for (std::uint32_t i = 1; i < declared.cells(); ++i) value += ", " + zero;
    value = "{ " + value + " }";
  }
  if (declared.role == Role::scratch) return entry->second = helper(declared.name, type);
  entry->second = unique(declared.role == Role::control ? declared.name + "_at" : declared.name);
  declarations_ += fmt::format("var {} {} = {};\n", type, entry->second, value);
  return entry->second;
}

std::string Writer::transition(const Way& way, const std::string& target) {
  std::string name;
  const Stmt& body = model_->stmts[way.body];
  for (const StmtId id : body.kind == StmtKind::sequence ? body.children : std::vector{way.body}) {
    const Stmt& stmt = model_->stmts[id];
    if (stmt.kind == StmtKind::fire && name.empty())
      name = " " + identifier(model_->transitions[TransitionId{stmt.id}].label);
  }
  return fmt::format("transition{}{} --> {} {{\n{}}}\n",
                     way.rank == 0 ? "" : fmt::format("< prior:{} >", way.rank), name, target,
                     part(way.body));
}

std::string Writer::machine(const Drawing& drawing) {
  const Machine& drawn = model_->machines[drawing.machine];
  std::set<std::string> taken;
  std::map<std::uint32_t, std::string> states;
  for (const auto& [location, ways] : drawing.ways)
    states[location] = unique_among(taken, drawn.locations[location].name);
  const std::string dispatch = unique_among(taken, "dispatch");
  bool dispatches = !drawing.start;
  std::string text = fmt::format("statemachine {} {{\n@region:\n", drawn_[drawing.machine]);
  for (const auto& [location, ways] : drawing.ways) {
    if (drawing.finals.contains(location)) {
      text += fmt::format("state< final > {};\n", states[location]);
      continue;
    }
    text += fmt::format("state{} {} {{\n", drawing.start == location ? "< start >" : "", states[location]);
    // A state with no transition at all would have a step that does nothing.
    if (ways.empty()) text += fmt::format("transition --> {} {{ guard false; }}\n", states[location]);
    for (const Way& way : ways) {
      text += transition(way, way.target ? states[*way.target] : dispatch);
      dispatches |= !way.target;
    }
    text += "}\n";
  }
  if (!dispatches) return text + "}\n";
  text += fmt::format("state< {} > {} {{\n", drawing.start ? "choice" : "initial", dispatch);
  for (const auto& [location, name] : states) {
    text += fmt::format("transition --> {} {{ guard {} == {}; }}\n", name, variable(drawn.control), location);
  }
  return text + "}\n}\n";
}

// Where the model may rest and cannot move, xLIA must be told that this is no deadlock.
std::string Writer::finishing() {
  const std::string may_rest =
      model_->deadlock == none<SiteId> && !outline_.symbolic ? "true" : expression(model_->valid_end);
  // The next step is tried here, so it must find its temporaries as it would at its start.
  std::string stuck = stopped_.empty() ? "" : stopped_ + " = false;\n";
  for (const VarId id : model_->variables.ids()) {
    const Variable& declared = model_->variables[id];
    if (declared.role == Role::scratch && id != outline_.delay && variables_.contains(id) &&
        declared.dimensions.empty()) {
      stuck += fmt::format("{} = {};\n", variable(id), zero_of(declared.sort));
    }
  }
  stuck += unless(sequence(outline_.step, no_cycle));
  return fmt::format("if ({}) {{\n{{ |>|\n{{\n{}exit;\n}}\n{{ }}\n}}\n}}\n", may_rest, stuck);
}

std::string Writer::system() {
  std::string machines;
  for (const Drawing& drawing : outline_.drawings) machines += machine(drawing);
  std::string init = part(model_->init);
  std::string step = sequence(outline_.step, no_cycle);
  std::string routines = called_routines();
  if (outline_.exits_at_rest) {
    const std::string name = unique("exit_at_rest");
    routines += fmt::format("routine {}() {{\n{}}}\n", name, finishing());
    init += name + "();\n";
    step += name + "();\n";
  }
  routines += called_routines();
  for (const auto& [cycle, loop] : loops_) {
    routines +=
        fmt::format("routine {}() {{\nwhile ({} != 0) {{\n{}}}\n}}\n", loop.routine, loop.next, loop.body);
  }

  std::string text = "@xlia< system , 1.0 >:\n";
  if (!model_->properties.empty()) text += "// The model's properties are left out, since xLIA has none.\n";
  if (outline_.delay != none<VarId>)
    text += model_->variables[outline_.delay].sort == Sort::integer ? "timed#discrete " : "timed ";
  text += fmt::format("system< and > {} {{\n", unique(model_->name));
  const auto section = [&](const char* label, const std::string& contents) {
    if (!contents.empty()) text += label + contents;
  };
  section("@property:\n", declarations_);
  section("@routine:\n", routines);
  section("@machine:\n", machines);
  text += fmt::format("@moe:\n@init{{\n{}}}\n@run{{\n{}}}\n", init, step);
  section("@com:\n", connectors_);
  return indented(text + "}\n");
}

}  // namespace trawl::xlia
