#include "coordinator/import/protocol/importers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/import/protocol/closing.hpp"
#include "coordinator/import/protocol/parser.hpp"
#include "coordinator/import/protocol/ports.hpp"

namespace trawl::protocol {
namespace {

[[noreturn]] void refuse(const std::string& path, std::string_view cause) {
  throw InputError(fmt::format("{}: error: {}", path, cause));
}

void refuse_conditions(const ImportOptions& options) {
  if (options.formulas.empty() && options.invariants.empty() && options.predicates.empty()) return;
  refuse(options.path, "protocols have no variables for a formula, an invariant or a condition to speak of");
}

/// Each is named by its file, and by as much more as tells it from the others.
std::vector<Party> read_parties(const ImportOptions& options, Sources& sources) {
  std::vector<std::string> paths{options.path};
  for (const std::string& path : options.more_paths) {
    open_file(sources, path);
    const std::string& language = language_for({.path = path, .language = options.language}).name;
    if (language != "protocol")
      refuse(path,
             fmt::format("this is {}; to check a model against a frame, name both in an architecture file",
                         language));
    paths.push_back(path);
  }
  const auto stem = [](const std::string& path) { return std::filesystem::path(path).stem().string(); };
  std::vector<Party> parties;
  for (const std::string& path : paths) {
    std::string name = std::ranges::count(paths, stem(path), stem) == 1 ? stem(path) : path;
    if (std::ranges::count(paths, path) > 1) name += fmt::format("#{}", parties.size() + 1);
    parties.push_back({name, read_protocol(sources, path)});
  }
  return parties;
}

/// One of the models that an architecture holds.
struct Check {
  const Component* component;
  std::string kind;

  [[nodiscard]] std::string name() const { return component->path + ':' + kind; }
  [[nodiscard]] bool is_quick() const { return kind == "shrunk" || kind == "assumed"; }
};

std::vector<Check> checks_of(const Sources& sources, const Component& root) {
  std::vector<Check> checks;
  for (const Component* component : all_components(root)) {
    if (!component->parts.empty()) {
      if (!component->frame || without_frame(wire(sources, *component)))
        checks.push_back({component, "compose"});
      if (component->frame) checks.push_back({component, "comply"});
    } else if (!component->implementation.empty()) {
      checks.push_back({component, component->assumptions ? "assumed" : "shrunk"});
      checks.push_back({component, "full"});
    }
  }
  if (checks.empty())
    sources.fail(
        root.position,
        fmt::format("nothing to check: '{}' has neither components nor an implementation", root.name));
  return checks;
}

std::optional<Round> round_named(std::string_view kind) {
  if (kind == "full") return Round{Round::Kind::full};
  if (kind == "assumed") return Round{Round::Kind::assumed};
  if (kind == "paths") return Round{Round::Kind::paths};
  if (kind == "shrunk") return Round{Round::Kind::shrunk};
  constexpr std::string_view prefix = "shrunk:";
  if (!kind.starts_with(prefix)) return std::nullopt;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(kind.data() + prefix.size(), kind.data() + kind.size(), number);
  if (error != std::errc() || end != kind.data() + kind.size()) return std::nullopt;
  return Round{Round::Kind::shrunk, number};
}

/// The properties of an implementation that no round checks. Each is a part whose verdict is `unknown`.
std::vector<std::string> open_properties(const Check& check, const ImportOptions& options,
                                         const Sources& sources) {
  std::vector<std::string> names;
  if (check.kind != "full") return names;
  const Model model = import_implementation(*check.component, options, sources);
  for (const Property& property : model.properties) {
    if (!is_checked(model, property)) names.push_back(property.name);
  }
  return names;
}

Check check_named(const std::vector<Check>& checks, const ImportOptions& options, const Sources& sources) {
  std::vector<std::string> names;
  for (const Check& check : checks) {
    if (check.name() == options.part) return check;
    names.push_back(check.name());
    const std::string prefix = check.component->path + ':';
    if (check.kind != "full" || !options.part.starts_with(prefix)) continue;
    const std::string kind = options.part.substr(prefix.size());
    if (round_named(kind) && kind != "assumed") return {check.component, kind};
    if (std::ranges::count(open_properties(check, options, sources), kind) > 0)
      return {check.component, kind};
  }
  refuse(options.path, fmt::format("no part '{}'; there are {}", options.part, fmt::join(names, ", ")));
}

Model lower(const Check& check, const ImportOptions& options, Sources sources) {
  const Component& component = *check.component;
  if (const std::optional<Round> round = round_named(check.kind)) {
    Model model = import_implementation(component, options, std::move(sources));
    close(model, component, *round);
    return model;
  }
  Model model{.language = "protocol", .sources = std::move(sources)};
  if (component.parts.empty()) {
    Builder build(model);
    model.init = build.skip();
    model.step = build.fail();
    model.agenda.caveat = "not checked: of a component's temporal properties, only '[] condition' is";
    return model;
  }
  const Composition whole = wire(model.sources, component);
  lower_composition(check.kind == "compose" && component.frame ? *without_frame(whole) : whole, model);
  return model;
}

/// Lowers every check once, so that mistakes show before any search and every file is among the sources.
std::vector<std::string> survey(const Component& root, const std::vector<Check>& checks,
                                const ImportOptions& options, Sources& sources) {
  std::vector<std::string> warnings;
  for (const Check& check : checks) {
    Model model = lower(check, options, std::move(sources));
    sources = std::move(model.sources);
    if (!check.is_quick()) warnings.insert(warnings.end(), model.warnings.begin(), model.warnings.end());
  }
  std::vector<std::string> trusted;
  for (const Component* component : all_components(root)) {
    if (component->parts.empty() && component->implementation.empty()) trusted.push_back(component->path);
  }
  if (!trusted.empty()) {
    warnings.push_back(
        fmt::format("{}: note: with no model of their code, these are taken to obey their frames: {}",
                    options.path, fmt::join(trusted, ", ")));
  }
  return warnings;
}

}  // namespace

void import_protocols(const ImportOptions& options, FileId /*main*/, Model& model) {
  refuse_conditions(options);
  std::vector<Party> parties = read_parties(options, model.sources);
  model.summary = {{"protocols", parties.size()}};
  for (const Party& party : parties) model.summary["events"] += party.protocol->size;
  if (options.part == difference_part && parties.size() == 2)
    return lower_difference(parties[0], parties[1], model);
  if (!options.part.empty())
    refuse(options.path, "--part picks a check of an architecture, and this is a protocol");
  if (parties.size() == 1) {
    model.warnings.push_back(
        fmt::format("{}: note: alone, a protocol has no partner for any event; name its partners too, "
                    "such as the output of 'trawl env --full'",
                    options.path));
  }
  lower_composition(bound_by_names(std::move(parties)), model);
}

void import_architecture(const ImportOptions& options, FileId /*main*/, Model& model) {
  refuse_conditions(options);
  if (!options.more_paths.empty())
    refuse(options.more_paths[0], "a second file, but an architecture names all its files itself");
  Sources sources = std::move(model.sources);
  const Component root = read_architecture(sources, options);
  const std::vector<Check> checks = checks_of(sources, root);
  Model result;
  if (options.part.empty()) {
    std::vector<std::string> warnings = survey(root, checks, options, sources);
    // The root's own last check is what the commands that take one model get.
    const auto is_below = [&](const Check& check) { return check.component != &root; };
    std::vector<Agenda::Part> parts;
    for (const Check& check : checks) {
      parts.push_back({check.name(), check.is_quick()});
      for (const std::string& property : open_properties(check, options, sources))
        parts.push_back({Check{check.component, property}.name()});
    }
    result = lower(*std::prev(std::ranges::find_if(checks, is_below)), options, std::move(sources));
    result.warnings = std::move(warnings);
    result.language = model.language;
    result.summary = {{"components", all_components(root).size()}};
    result.agenda.parts = std::move(parts);
  } else {
    const Check check = check_named(checks, options, sources);
    result = lower(check, options, std::move(sources));
  }
  result.name = model.name;
  model = std::move(result);
}

}  // namespace trawl::protocol
