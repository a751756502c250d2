#include <fmt/core.h>

#include <sstream>

#include "coordinator/export/chart.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/workflow/serialisers.hpp"

namespace trawl::workflow {
namespace {

/// Its name, and the lines between its braces.
std::vector<std::string> label_lines(const Model& model, const Transition& transition, bool statements) {
  std::vector<std::string> lines{one_line(transition.label)};
  if (!statements || transition.position.file == none<FileId>) return lines;
  const std::string& text = model.sources[transition.position.file].text;
  const std::size_t start =
      model.sources.line(transition.position).data() - text.data() + transition.position.column - 1;
  const std::size_t open = text.find_first_of("{;", start);
  if (open == std::string::npos || text[open] == ';') return lines;
  std::size_t close = open;
  for (int depth = 1; depth > 0 && ++close < text.size();)
    depth += (text[close] == '{') - (text[close] == '}');
  std::istringstream body(text.substr(open + 1, close - open - 1));
  for (std::string line; std::getline(body >> std::ws, line);) {
    if (!line.starts_with("//")) lines.push_back(one_line(line.substr(0, line.find_last_not_of(" \t") + 1)));
  }
  return lines;
}

/// How one language draws. The patterns take the numbers of a machine and of its locations, and a text.
struct Notation {
  const char* machine;
  const char* state;
  const char* transition;
  const char* line_break;
  std::string (*escaped)(const std::string&);
};

std::string drawn(const Model& model, bool statements, const Notation& notation) {
  std::string text;
  for (const MachineId id : model.machines.ids()) {
    const Machine& machine = model.machines[id];
    std::set<std::uint32_t> places;
    std::string arrows;
    for (const Transition& transition : model.transitions) {
      if (transition.machine != id || !transition.written || transition.source == 0) continue;
      const std::uint32_t target = transition.target == 0 ? transition.source : transition.target;
      places.insert({transition.source, target});
      std::vector<std::string> lines = label_lines(model, transition, statements);
      for (std::string& line : lines) line = notation.escaped(line);
      arrows += fmt::format(fmt::runtime(notation.transition), index_of(id), transition.source, target,
                            joined(lines, notation.line_break));
    }
    std::string states;
    for (std::uint32_t at = 1; at < machine.locations.size(); ++at) {
      if (!machine.locations[at].drawn && !places.contains(at)) continue;
      states += fmt::format(fmt::runtime(notation.state), index_of(id), at,
                            notation.escaped(one_line(machine.locations[at].name)));
    }
    if (states.empty()) continue;
    text +=
        fmt::format(fmt::runtime(notation.machine), index_of(id), notation.escaped(one_line(machine.name)));
    text += states + arrows + "}\n";
  }
  return text;
}

std::string dot_text(const std::string& text) {
  std::string escaped;
  for (const char character : text) {
    if (character == '"' || character == '\\') escaped += '\\';
    escaped += character == '&' ? "&amp;" : std::string(1, character);
  }
  return escaped;
}

}  // namespace

std::string model_plantuml(const Model& model, bool statements) {
  const Notation notation{"state \"{1}\" as m{0} {{\n", "  state \"{2}\" as m{0}s{1}\n",
                          "  m{0}s{1} --> m{0}s{2} : {3}\n", "\\n", plantuml_text};
  return "@startuml\nhide empty description\n" + drawn(model, statements, notation) + "@enduml\n";
}

std::string model_dot(const Model& model, bool statements) {
  const Notation notation{"subgraph cluster_{0} {{\n  label=\"{1}\";\n", "  m{0}s{1} [label=\"{2}\"];\n",
                          "  m{0}s{1} -> m{0}s{2} [label=\"{3}\"];\n", "\\n", dot_text};
  return "digraph model {\nnode [shape=box, style=rounded];\n" + drawn(model, statements, notation) + "}\n";
}

}  // namespace trawl::workflow
