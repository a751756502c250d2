#include "coordinator/import/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/import/against/against.hpp"
#include "coordinator/import/harness/importer.hpp"
#include "coordinator/import/lsc/importer.hpp"
#include "coordinator/import/promela/importer.hpp"
#include "coordinator/import/protocol/importers.hpp"
#include "coordinator/import/sequence/plantuml.hpp"
#include "coordinator/import/statechart/importers.hpp"
#include "coordinator/import/xlia/xlia.hpp"
#include "coordinator/import/xmi/importer.hpp"

namespace trawl {
namespace {

/// Callers know the conditions that they gave by their places, and an importer may have added doubts or
/// reservations before them. Those are known by their texts alone, which start like "(doubt:) ".
void put_conditions_first(Model& model, std::size_t count) {
  const auto is_mark = [](const Predicate& predicate) {
    const std::string_view head = std::string_view(predicate.text).substr(0, predicate.text.find(')'));
    return head.starts_with('(') && head.ends_with(':');
  };
  for (auto place = model.predicates.begin(); count > 0; --count, ++place) {
    const auto next = std::find_if_not(place, model.predicates.end(), is_mark);
    if (next == model.predicates.end())
      throw InputError(fmt::format("trawl: error: {} takes no conditions on states", model.language));
    std::rotate(place, next, next + 1);
  }
}

/// Some languages refuse a `-D` that they do not know, and only an attempt tells which files a model has.
void import_without_foreign_defines(const Language& language, ImportOptions options,
                                    const std::vector<std::string>& scenarios, FileId main, Model& model) {
  Model untouched = model;
  try {
    language.importer(options, main, model);
  } catch (const InputError&) {
    std::vector<std::string> own = against::defines_of_model(scenarios, options.defines, model.sources);
    if (own == options.defines) throw;
    options.defines = std::move(own);
    model = std::move(untouched);
    language.importer(options, main, model);
  }
}

/// What to do with a file that trawl or its peers know, but that is no model.
std::string advice_for(const std::string& extension) {
  if (extension == ".sew") return "this is a workflow, not a model; give it to trawl run";
  if (extension == ".trail") return "trawl does not read Spin's trails; check the model to get a trace";
  if (extension == ".log" || extension == ".csv" || extension == ".jsonl")
    return "this is a log, not a model; write: trawl verdict MODEL LOG";
  return "";
}

}  // namespace

const Language& language_for(const ImportOptions& options) {
  const std::string extension = extension_of(options.path);
  std::vector<std::string> known;
  for (const Language& language : languages()) {
    const bool by_extension =
        options.language.empty() && std::ranges::count(language.extensions, extension) > 0;
    if (by_extension || language.name == options.language) return language;
    known.push_back(fmt::format("{} ({})", language.name, fmt::join(language.extensions, " ")));
  }
  if (const std::string advice = advice_for(extension); options.language.empty() && !advice.empty())
    throw InputError(fmt::format("{}: error: {}", options.path, advice));
  const std::string cause = options.language.empty()
                                ? "its extension names no language; choose one with --lang"
                                : fmt::format("unknown language '{}'", options.language);
  throw InputError(fmt::format("{}: error: {}. trawl reads {}", options.path, cause, fmt::join(known, ", ")));
}

std::vector<Language>& languages() {
  static std::vector<Language> all{
      {"promela", {".pml", ".promela", ".prom", ".pm", ".spin", ".prm"}, promela::import_promela},
      {"xlia", {".xlia"}, xlia::import_xlia},
      {"scxml", {".scxml"}, statechart::import_charts, true},
      {"rhapsody", {".rpy", ".sbs", ".cls"}, statechart::import_charts, true},
      {"uml", {".uml", ".xmi"}, xmi::import_xmi, true},
      {"plantuml", {".puml", ".plantuml", ".pu", ".wsd", ".iuml"}, sequence::import_plantuml, true},
      {"c", {".c", ".i", ".json", ".prx"}, harness::import_harnessed, true},
      {"lsc", {".lsc"}, lsc::import_charts},
      {"protocol", {".bp", ".beg"}, protocol::import_protocols, true},
      {"architecture", {".toml"}, protocol::import_architecture, true},
      {"fractal", {".fractal"}, protocol::import_architecture, true},
  };
  return all;
}

Model import_model(const ImportOptions& given, Sources sources) {
  ImportOptions options = given;
  std::vector<std::string> scenarios;
  std::ranges::copy_if(given.more_paths, std::back_inserter(scenarios), against::holds_scenarios);
  std::erase_if(options.more_paths, against::holds_scenarios);
  Model model;
  model.sources = std::move(sources);
  const FileId main = open_file(model.sources, options.path);
  const Language& language = language_for(options);
  if (!language.composes && !options.more_paths.empty()) {
    throw InputError(fmt::format("{}: error: a second file, but {} is {}, whose models have one main file",
                                 options.more_paths[0], options.path, language.name));
  }
  if (!language.composes && !options.part.empty()) {
    throw InputError(
        fmt::format("{}: error: --part is for statecharts, diagrams and architectures, and this is {}",
                    options.path, language.name));
  }
  if (!language.composes && (!options.semantics.empty() || !options.inputs.empty() || options.backlog > 0)) {
    throw InputError(
        fmt::format("{}: error: --semantics, --external and --backlog are for statecharts, and this is {}",
                    options.path, language.name));
  }
  model.name = std::filesystem::path(options.path).stem();
  model.language = language.name;
  if (scenarios.empty()) {
    language.importer(options, main, model);
  } else {
    import_without_foreign_defines(language, options, scenarios, main, model);
  }
  put_conditions_first(model, options.predicates.size());
  against::list_scenarios(scenarios, given.defines, model);
  std::map<std::string, Position> named;
  for (const Property& property : model.properties) {
    const auto [first, added] = named.try_emplace(property.name, property.position);
    if (!added)
      model.sources.fail(first->second,
                         "another property is called " + property.name + " too; rename this one");
  }
  return model;
}

}  // namespace trawl
