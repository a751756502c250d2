#pragma once

#include "coordinator/import/import.hpp"

namespace trawl::harness {

/// A statement or a condition that has no entry, or an entry that fits none.
struct TableChange {
  std::string text;
  std::string path;
  std::uint32_t line = 0;
  /// Of an entry: the line after its last.
  std::uint32_t end_line = 0;
  /// Of a statement: where it is, and why it cannot be modelled if it cannot.
  std::string function;
  std::string cause;

  [[nodiscard]] std::string where() const { return path + ':' + std::to_string(line); }
};

/// How the lookup tables fit the source.
struct Survey {
  /// Each text once, in the order of the source.
  std::vector<TableChange> to_add;
  std::vector<TableChange> to_delete;
  bool has_table = false;
  /// False if nothing starts the program. Every function was then lowered, and the model means nothing.
  bool is_closed = true;
  /// The table file of the main C file, whether or not it exists.
  std::string table_path;
  /// Files that would be read if they existed.
  std::vector<std::string> absent;
};

/// The Importer for C, with the harness, tables and drivers that `options` name or that lie beside the
/// source.
void import_harnessed(const ImportOptions& options, FileId main, Model& model);

/// Likewise, but what cannot be modelled is left out even where there is no table. Throws InputError.
Survey extract(const ImportOptions& options, Model& model);

}  // namespace trawl::harness
