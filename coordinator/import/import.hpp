#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// Everything but the file's text that decides which model an importer makes.
struct ImportOptions {
  std::string path;
  /// Empty: by the extension of `path`.
  std::string language;
  std::vector<std::string> defines;  ///< NAME or NAME=VALUE.
  std::vector<std::string> include_folders;

  /// In the model's own syntax and outermost scope. They follow the model's own properties, as
  /// "ltl:option1", "ltl:option2" and "invariant:1", "invariant:2".
  std::vector<std::string> formulas;
  std::vector<std::string> invariants;
  /// Likewise; they become `Model::predicates`, in this order.
  std::vector<std::string> predicates;

  /// The key of each `outgrown` site that a search has reached, once for each time. Nodes have a fixed
  /// number of cells, so what a language leaves unbounded starts small and is imported again with more room.
  std::vector<std::uint32_t> outgrown;

  /// Further files that make one model with `path`, in a language that composes files.
  std::vector<std::string> more_paths;
  /// Which of the models that the file holds; see `Agenda::parts`. Empty: the main one.
  std::string part;
  /// Channels that lead to the environment, in a language that has no way to say so. What is sent on one is
  /// an `output` event, and what is received is an `input` event with unknowns.
  std::vector<std::string> ports;

  /// Of statecharts: "uml" or "rhapsody" in place of the step rules of the file's own standard.
  std::string semantics;
  /// The environment of statecharts waits while this many messages do. 0: the default.
  std::uint64_t backlog = 0;
  /// Events that the environment may send too, though a chart sends them.
  std::vector<std::string> inputs;
  /// If not empty, the events of a script. Each comes once the charts are at rest, even if they ignore it.
  std::vector<std::string> script;

  bool operator==(const ImportOptions&) const = default;
};

/// Fills `model` from the file `main`, which is in `model.sources`. Throws InputError.
using Importer = void (*)(const ImportOptions& options, FileId main, Model& model);

struct Language {
  std::string name;
  std::vector<std::string> extensions;
  Importer importer;
  /// Its importer reads `ImportOptions::more_paths` and `ImportOptions::part`.
  bool composes = false;
};

/// The languages that trawl reads. A program that links trawl may add its own.
std::vector<Language>& languages();

/// The language that `options` name, or else that of the path's extension. Throws InputError.
const Language& language_for(const ImportOptions& options);

/// Files that are in `sources` already are not read again. Throws InputError.
Model import_model(const ImportOptions& options, Sources sources = {});

}  // namespace trawl
