#include "coordinator/import/harness/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include "common/errors.hpp"
#include "coordinator/import/promela/embedded/guest.hpp"

namespace trawl::harness {
namespace {

/// Linux lacks `<thread.h>`. With these a program for Solaris parses, and a table can replace its calls.
constexpr std::string_view solaris_threads =
    "typedef int thread_t, mutex_t, cond_t, sema_t;\n"
    "enum { THR_BOUND = 1, THR_NEW_LWP = 2, THR_DETACHED = 64, THR_SUSPENDED = 128, THR_DAEMON = 256 };\n";

constexpr auto result_words = std::to_array<std::string_view>(
    {"*", "_Bool", "char", "const", "int", "long", "short", "signed", "static", "unsigned", "void"});
constexpr auto promoted_types =
    std::to_array<std::string_view>({"...", "_Bool", "bool", "char", "float", "short"});

FileId as_file(Sources& sources, const Excerpt& excerpt) {
  std::string text = promela::placed_at(sources, excerpt.position);
  for (Excerpt& line : lines_of(excerpt)) {
    if (rest_of(line).text.starts_with("\\#")) line.text[line.text.find('\\')] = ' ';
    text += line.text + '\n';
  }
  return promela::add_generated(sources, "harness", text);
}

/// The source may call the harness's functions without declaring them. It then takes each to return an `int`,
/// which their definitions would contradict.
std::string declarations_of(const std::vector<std::string>& tokens) {
  std::string text;
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == "{" && depth++ == 0 && at > begin && tokens[at - 1] == ")") {
      const std::span<const std::string> head = std::span(tokens).subspan(begin, at - begin);
      const auto open = std::ranges::find(head, "(");
      const auto is_plain = [](const std::string& word) {
        return std::ranges::count(result_words, word) > 0;
      };
      bool is_promoted = false;
      for (auto word = open; word + 1 < head.end(); ++word) {
        is_promoted |= std::ranges::count(promoted_types, *word) > 0 && word[1] != "*";
      }
      if (open - head.begin() > 1 && std::all_of(head.begin(), open - 1, is_plain) && !is_promoted) {
        text += fmt::format("{}();\n", fmt::join(head.begin(), open, " "));
      }
    }
    if (tokens[at] == "}") --depth;
    if (depth == 0 && (tokens[at] == "}" || tokens[at] == ";")) begin = at + 1;
  }
  return text;
}

void apply_filters(const Harness& harness, Sources& sources, c::Unit& unit) {
  const std::string folder = std::filesystem::path(sources[unit.file].path).parent_path();
  unit.flags.push_back("-iquote" + (folder.empty() ? "." : folder));
  const std::string text = filtered(sources, harness.filters, sources[unit.file].text);
  unit.file =
      promela::add_generated(sources, "filtered", promela::placed_at(sources, {unit.file, 1, 1}) + text);
}

/// Modex gives these types to its verifier, which sees little of the source. So they may be what the source
/// lacks, may build on it, or may repeat it.
void add_types(const Harness& harness, Sources& sources, c::Unit& unit) {
  std::vector<FileId> types;
  types.reserve(harness.types.size());
  for (const Excerpt& text : harness.types) types.push_back(as_file(sources, text));
  c::Unit early = unit;
  early.before.insert(early.before.end(), types.begin(), types.end());
  c::Unit late = unit;
  late.after.insert(late.after.begin(), types.begin(), types.end());
  std::vector<std::string> errors;
  for (const c::Unit& attempt : {early, late}) {
    try {
      std::vector<std::string> warnings;
      c::parse({attempt}, sources, warnings);
      unit = attempt;
      return;
    } catch (const InputError& error) {
      errors.emplace_back(error.what());
    }
  }
  if (errors.back().find("redefinition") == std::string::npos) throw InputError(errors.front());
}

}  // namespace

std::vector<std::string> tokens_of(const Sources& sources, const Excerpt& text) {
  std::vector<std::string> words;
  bool in_directive = false;
  promela::Lexer lexer(sources);
  for (const promela::Token& token : lexer.scan({text.text, text.position})) {
    if (token.starts_line) in_directive = token.text == "#" || token.text == "\\";
    if (!in_directive) words.emplace_back(token.text);
  }
  return words;
}

ImportOptions options_for(const Harness& harness, ImportOptions options) {
  options.path = harness.files[0];
  options.more_paths.assign(harness.files.begin() + 1, harness.files.end());
  options.more_paths.insert(options.more_paths.end(), harness.linked.begin(), harness.linked.end());
  options.defines = harness.defines;
  options.include_folders = harness.include_folders;
  return options;
}

std::vector<c::Unit> units_for(const Harness& harness, const ImportOptions& options, Sources& sources,
                               bool with_functions) {
  std::vector<c::Unit> units = c::units_of(options, *sources.open(options.path), sources);
  for (c::Unit& unit : units) {
    unit.lenient |= harness.has_prx;
    if (harness.has_prx && sources[unit.file].text.find("<thread.h>") != std::string::npos) {
      unit.before.push_back(sources.add("<thread.h>", solaris_threads));
    }
    for (const Excerpt& text : harness.headers) unit.before.push_back(as_file(sources, text));
    if (!harness.filters.empty()) apply_filters(harness, sources, unit);
  }
  c::Unit& main = units.at(0);
  for (const Excerpt& text : harness.functions) {
    main.before.push_back(
        promela::add_generated(sources, "harness", declarations_of(tokens_of(sources, text))));
  }
  if (!harness.types.empty()) add_types(harness, sources, main);
  if (!with_functions) return units;
  for (const Excerpt& text : harness.functions) main.after.push_back(as_file(sources, text));
  return units;
}

}  // namespace trawl::harness
