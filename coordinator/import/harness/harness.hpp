#pragma once

#include "coordinator/import/harness/table.hpp"
#include "coordinator/import/import.hpp"

namespace trawl::harness {

/// What a `%X` line asks for.
struct Extraction {
  enum class Kind : std::uint8_t {
    running,    ///< `-a`, `-x`: a process from the start.
    startable,  ///< `-p`, `-E`: a proctype for `run`.
    callable,   ///< `-e`, `-xe`: a function whose statements interleave.
    atomic,     ///< `-f`: a function that runs as one step.
    inlined,    ///< `-i`: an `inline`.
    body,       ///< `-n`: statements for `#include "_modex_NAME.pml"`.
  };
  Kind kind = Kind::running;
  /// With no text: every function of `file`.
  Excerpt function;
  std::string file;
  std::uint32_t copies = 1;
  /// The named table that is searched first, if any.
  std::string table;
};

/// Everything that says how C becomes a model: a `.prx` file, tables, and drivers.
struct Harness {
  /// The C files, the first of them the main one.
  std::vector<std::string> files;
  /// C files whose functions each run as one step.
  std::vector<std::string> linked;
  std::vector<std::string> defines;
  std::vector<std::string> include_folders;
  /// `sed` substitutions, for each line of the C files.
  std::vector<Excerpt> filters;

  std::vector<Extraction> extractions;
  /// The table with no name applies to every function.
  std::map<std::string, LookupTable> tables;

  /// C: before each file; types for the main file; functions after it.
  std::vector<Excerpt> headers;
  std::vector<Excerpt> types;
  std::vector<Excerpt> functions;
  /// Promela: before the extracted processes, and after them.
  std::vector<Excerpt> drivers;
  std::vector<Excerpt> late_drivers;

  bool has_prx = false;
  bool seeks_deadlocks = true;
  bool seeks_cycles = false;
  /// The table file that belongs to the main C file, whether or not it exists.
  std::string table_path;
  /// Files that would be read if they existed.
  std::vector<std::string> absent;
  std::vector<std::string> warnings;

  /// Whether `MODEX` is defined, as it is by any `.prx` file.
  [[nodiscard]] bool follows_modex() const;
  /// Whether some part is written in Promela, or is there for Promela to use.
  [[nodiscard]] bool has_promela() const;
};

/// `path`, or the same with its extension in capitals if only that file is there.
std::string in_either_case(Sources& sources, const std::string& path);

/// The files of `options`, with NAME.prx and NAME.lut from beside NAME.c unless `options` name others.
/// Throws InputError.
Harness find_harness(const ImportOptions& options, Sources& sources);

/// Adds what a `.prx` file says. Throws InputError.
void read_prx(Sources& sources, FileId file, Harness& harness);

/// `text` after the `sed` commands `filters`, line for line. Throws InputError.
std::string filtered(const Sources& sources, const std::vector<Excerpt>& filters, const std::string& text);

}  // namespace trawl::harness
