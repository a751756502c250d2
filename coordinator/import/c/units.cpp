// Which files to compile, and how.
#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/import/c/importer.hpp"

namespace trawl::c {
namespace {

namespace fs = std::filesystem;

/// Splits a command as a shell would, but expands nothing.
std::vector<std::string> words_of(const std::string& command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char character = command[at];
    if (character == '\\' && quote != '\'' && at + 1 < command.size()) {
      words.back() += command[++at];
    } else if (quote == 0 ? character == '"' || character == '\'' : character == quote) {
      quote = quote == 0 ? character : '\0';
    } else if (quote != 0 || character != ' ') {
      words.back() += character;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

/// Only the options that bear on what the source means. Others could make Clang load or write files.
std::vector<std::string> meaningful_flags(const std::vector<std::string>& words, const fs::path& folder) {
  constexpr std::array<std::string_view, 5> with_path{"-I", "-isystem", "-iquote", "-idirafter", "-include"};
  constexpr std::array<std::string_view, 6> plain{"-std=",         "-ansi",         "-funsigned-char",
                                                  "-fsigned-char", "-fshort-enums", "-pthread"};
  std::vector<std::string> flags;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const auto starts = [&](std::string_view option) { return word.starts_with(option); };
    const auto operand = [&](std::size_t length) {
      return word.size() > length || i + 1 == words.size() ? word.substr(length) : words[++i];
    };
    if (const auto* option = std::ranges::find_if(with_path, starts);
        option != with_path.end() && word != "-include-pch") {
      flags.emplace_back(*option);
      flags.push_back(shortened(folder / operand(option->size())));
    } else if (starts("-D") || starts("-U")) {
      flags.push_back(word.substr(0, 2) + operand(2));
    } else if (std::ranges::any_of(plain, starts)) {
      flags.push_back(word);
    }
  }
  return flags;
}

/// The same for all ways to one file. A path that cannot be followed stays as it is, and opening it tells
/// why.
fs::path identity_of(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return real.empty() ? path : real;
}

/// The C files of a compilation database, or only those in `chosen`.
std::vector<Unit> units_in_database(FileId database, const std::vector<std::string>& chosen,
                                    Sources& sources) {
  const std::string name = sources[database].path;
  std::vector<Unit> units;
  std::vector<fs::path> wanted;
  wanted.reserve(chosen.size());
  for (const std::string& path : chosen) wanted.push_back(identity_of(path));
  std::set<fs::path> seen;
  try {
    // Nothing is copied, since a copy recurses as deeply as the text nests.
    const auto entries = nlohmann::json::parse(sources[database].text);
    for (const auto& entry : entries.get_ref<const nlohmann::json::array_t&>()) {
      const fs::path folder = fs::path(name).parent_path() / entry.at("directory").get<std::string>();
      const fs::path path = path_beside(
          sources, {database},
          fs::path(entry.at("directory").get<std::string>()) / entry.at("file").get<std::string>());
      const fs::path real = identity_of(path);
      if (wanted.empty() ? path.extension() != ".c" : std::ranges::count(wanted, real) == 0) continue;
      if (!seen.insert(real).second) continue;
      const auto words = entry.contains("arguments") ? entry["arguments"].get<std::vector<std::string>>()
                                                     : words_of(entry.at("command").get<std::string>());
      units.push_back({open_file(sources, path), meaningful_flags(words, folder)});
    }
  } catch (const nlohmann::json::exception& error) {
    const std::string cause = error.what();
    throw InputError(name + ": error: not a compilation database: " + cause.substr(cause.find("] ") + 2));
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!seen.contains(wanted[i])) units.push_back({open_file(sources, chosen[i])});
  }
  if (units.empty()) throw InputError(name + ": error: it lists no C file");
  return units;
}

}  // namespace

std::vector<Unit> units_of(const ImportOptions& options, FileId main, Sources& sources) {
  std::vector<Unit> units;
  if (extension_of(sources[main].path) == ".json") {
    units = units_in_database(main, options.more_paths, sources);
  } else {
    units.push_back({main});
    for (const std::string& path : options.more_paths) units.push_back({open_file(sources, path)});
  }
  for (Unit& unit : units) {
    for (const std::string& definition : options.defines) unit.flags.push_back("-D" + definition);
    for (const std::string& folder : options.include_folders)
      unit.flags.insert(unit.flags.end(), {"-I", folder});
  }
  return units;
}

}  // namespace trawl::c
