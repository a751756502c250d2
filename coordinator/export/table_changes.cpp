#include "coordinator/export/table_changes.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "coordinator/export/output_file.hpp"
#include "coordinator/export/words.hpp"
#include "storage/files.hpp"

namespace trawl {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view starter =
    "# A lookup table: a statement or a condition of the source, tabs, and what stands for it in the model.\n"
    "# That is keep, hide, true, false, choose, warn, or Promela text. Text that ends in ... is a prefix.\n";

/// What cannot be modelled gets `warn`, which leaves the decision to the user.
std::string entry_for(const harness::TableChange& change) {
  constexpr std::size_t column = 48;
  constexpr std::size_t tab = 8;
  const std::size_t tabs = change.text.size() < column ? (column - change.text.size() + tab - 1) / tab : 1;
  return change.text + std::string(tabs, '\t') +
         (change.cause.empty() ? "keep" : "warn\t# " + one_line(change.cause));
}

void comment_out(std::string& text, std::uint32_t first, std::uint32_t end) {
  std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (std::uint32_t line = 1; line < end && at < text.size(); ++line) {
    if (line >= first) text.insert(at, "# ");
    at = std::min(text.find_first_of("\r\n", at), text.size());
    at += text.compare(at, 2, "\r\n") == 0 ? 2 : 1;
  }
}

void append(std::string& text, const TableChanges& to_add) {
  const std::string end = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  if (!text.empty() && !text.ends_with('\n')) text += end;
  const harness::TableChange* previous = nullptr;
  for (const harness::TableChange& change : to_add) {
    if (previous == nullptr || previous->function != change.function) {
      text += fmt::format("{0}# {1}, in {2}{0}", end, change.function,
                          one_line(fs::path(change.path).filename().string()));
    }
    text += entry_for(change) + end;
    previous = &change;
  }
}

}  // namespace

std::string changes_text(const TableChanges& to_add, const TableChanges& to_delete) {
  std::string text = to_add.empty() ? "" : "Entries to add:\n";
  for (const harness::TableChange& change : to_add) {
    text += fmt::format("  {}: {}{}\n", one_line(change.where()), one_line(change.text),
                        change.cause.empty() ? "" : "  (left out: " + one_line(change.cause) + ')');
  }
  if (!to_delete.empty()) text += "Entries that can go:\n";
  for (const harness::TableChange& change : to_delete) {
    text += fmt::format("  {}: {}\n", one_line(change.where()), one_line(change.text));
  }
  return text;
}

Json changes_json(const TableChanges& to_add, const TableChanges& to_delete) {
  Json json{{"add", Json::array()}, {"delete", Json::array()}};
  for (const harness::TableChange& change : to_add) {
    json["add"].push_back({{"text", change.text},
                           {"entry", entry_for(change)},
                           {"where", change.where()},
                           {"function", change.function},
                           {"cause", change.cause}});
  }
  for (const harness::TableChange& change : to_delete) {
    json["delete"].push_back({{"text", change.text}, {"where", change.where()}});
  }
  return json;
}

std::vector<std::string> update_tables(const harness::Survey& survey) {
  std::map<std::string, std::string> texts;
  const auto text_of = [&](const std::string& path) -> std::string& {
    if (!texts.contains(path)) texts[path] = file_contents(path).value_or(std::string(starter));
    return texts[path];
  };
  for (const harness::TableChange& change : survey.to_delete)
    comment_out(text_of(change.path), change.line, change.end_line);
  if (!survey.to_add.empty() || !survey.has_table) append(text_of(survey.table_path), survey.to_add);

  std::vector<std::string> written;
  for (const auto& [path, text] : texts) require_writable(written.emplace_back(path));
  for (const auto& [path, text] : texts) rewrite_file(path, text);
  return written;
}

}  // namespace trawl
