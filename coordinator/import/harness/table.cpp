#include "coordinator/import/harness/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/source/limits.hpp"
#include "common/source/text.hpp"

namespace trawl::harness {
namespace {

using Kind = Entry::Kind;

constexpr auto keywords = std::to_array<std::pair<std::string_view, Kind>>({
    {"keep", Kind::keep},
    {"C_code", Kind::keep},
    {"C_expr", Kind::keep},
    {"warn", Kind::warn},
    {"hide", Kind::hide},
    {"comment", Kind::hide},
    {"skip", Kind::hide},
    {"print", Kind::hide},
    {"true", Kind::always},
    {"false", Kind::never},
    {"choose", Kind::choice},
});

/// `text` with every byte between quotes replaced by `_`, so that searches pass over literals.
std::string masked(std::string_view text) {
  std::string mask(text);
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (quote == 0) {
      if (text[i] == '"' || text[i] == '\'') quote = text[i];
    } else if (text[i] == quote) {
      quote = 0;
    } else {
      mask[i] = '_';
      if (text[i] == '\\' && ++i < text.size()) mask[i] = '_';
    }
  }
  return mask;
}

/// `key` without the brackets around all of it.
std::string unbracketed(std::string key) {
  const std::string mask = masked(key);
  std::size_t outer = std::min(mask.find_first_not_of('('), mask.size() - 1 - mask.find_last_not_of(')'));
  if (2 * outer >= key.size()) return key;
  auto depth = static_cast<std::ptrdiff_t>(outer);
  for (std::size_t i = outer, end = mask.size() - outer; i < end; ++i) {
    depth += static_cast<int>(mask[i] == '(') - static_cast<int>(mask[i] == ')');
    outer = std::min<std::size_t>(outer, std::max<std::ptrdiff_t>(depth, 0));
  }
  return key.substr(outer, key.size() - 2 * outer);
}

/// An editor may have turned the tabs into spaces.
std::size_t separator(const std::string& line) {
  if (const std::size_t tab = line.find('\t'); tab != std::string::npos) return tab;
  return masked(line).find("  ");
}

/// The key of C as the source has it, from that of the same C in Modex's output: without `now.` and `Pp_f->`,
/// and without the brackets of `&(x)`.
std::string as_in_source(std::string key) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  for (std::size_t at = 0; at < key.size();) {
    const std::string_view rest = std::string_view(key).substr(at);
    const std::size_t name = std::ranges::find_if_not(rest, in_name) - rest.begin();
    if (rest.starts_with("now.")) {
      key.erase(at, name + 1);
    } else if (rest.starts_with("Pp_") && rest.substr(name).starts_with("->")) {
      key.erase(at, name + 2);
    } else {
      at += std::max<std::size_t>(name, 1);
    }
  }
  for (std::size_t at = key.find("&("); at != std::string::npos; at = key.find("&(", at + 1)) {
    const std::size_t end = key.find_first_of("()", at + 2);
    const bool takes_address = at == 0 || std::string_view("(,=").find(key[at - 1]) != std::string::npos;
    if (takes_address && end != std::string::npos && key[end] == ')') key.erase(end, 1).erase(at + 1, 1);
  }
  return key;
}

}  // namespace

std::string key_of(std::string_view text) {
  const std::string mask = masked(text);
  std::string key;
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t blank = blank_length(std::string_view(mask).substr(i));
    if (blank == 0) key += text[i];
    i += std::max<std::size_t>(blank, 1);
  }
  if (key.ends_with(';')) key.pop_back();
  return key;
}

void LookupTable::read(Sources& sources, const Excerpt& text, int depth) {
  const std::vector<Excerpt> lines = lines_of(text);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    Excerpt line = rest_of(lines[i]);
    if (line.text.empty() || line.text.starts_with('#') || line.text.starts_with("//")) continue;
    while (line.text.ends_with('\\') && i + 1 < lines.size()) {
      line.text.back() = '\n';
      line.text += lines[++i].text;
      line.text.erase(line.text.find_last_not_of(" \t") + 1);
    }
    const std::uint32_t end_line = lines[i].position.line + 1;
    if (!directive(sources, line, end_line, depth)) add(sources, line, end_line);
  }
}

bool LookupTable::directive(Sources& sources, const Excerpt& line, std::uint32_t end_line, int depth) {
  const std::vector<Excerpt> words = words_of(line);
  if (words.size() < 2 || words[1].text.find_first_of("=(") == 0) return false;
  const std::string& name = words[0].text;
  if (name == "Include") {
    check_nesting(depth + 1, max_structure_nesting, "includes", sources, line.position);
    check_count(++includes_, max_list_length, "files are included", sources, line.position);
    read(sources, whole_file(sources, open_beside(sources, words[1])), depth + 1);
  } else if (name == "Declare") {
    if (words.size() < 4)
      sources.fail(line.position, "Declare takes a type, a name, and Global or a function");
    Addition addition{words[1], words[words.size() - 2],
                      words.back().text == "Global" ? "" : words.back().text};
    for (std::size_t i = 2; i + 2 < words.size(); ++i) addition.type.text += ' ' + words[i].text;
    additions_.push_back(std::move(addition));
  } else if (name == "Substitute") {
    substitute(sources, rest_of(line, name.size()), end_line);
  } else {
    // These say which variables belong to the state, and all do.
    return name == "Import" || name == "NonState" || name == "Constant" || name == "Track";
  }
  return true;
}

// Modex rewrites its own output. Where that is a whole statement or condition, the source has the same.
void LookupTable::substitute(const Sources& sources, const Excerpt& arguments, std::uint32_t end_line) {
  const std::size_t split = std::min(separator(arguments.text), arguments.text.size());
  const std::string old = key_of(arguments.text.substr(0, split));
  const std::size_t open = old.find('{');
  if (!(old.starts_with("c_code") || old.starts_with("c_expr")) || open == std::string::npos ||
      !old.ends_with('}')) {
    sources.fail(arguments.position,
                 "trawl can substitute only for a whole c_code { ... } or c_expr { ... }, since it writes no "
                 "other Promela; give the statement an entry instead");
  }
  const Excerpt replacement = rest_of(arguments, split);
  substitutes_.try_emplace(unbracketed(as_in_source(key_of(old.substr(open + 1, old.size() - open - 2)))),
                           entries_.size());
  entries_.push_back({{arguments.text.substr(0, split), arguments.position},
                      replacement.text.empty() ? Kind::hide : Kind::promela,
                      replacement,
                      end_line});
}

void LookupTable::add(const Sources& sources, const Excerpt& line, std::uint32_t end_line) {
  const std::size_t split = separator(line.text.substr(0, line.text.find('\n')));
  if (split == std::string::npos) {
    sources.fail(line.position, "expected a statement or a condition, a tab, and what replaces it");
  }
  Entry entry{rest_of({line.text.substr(0, split), line.position}), Kind::promela, rest_of(line, split),
              end_line};
  const std::string& text = entry.replacement.text;
  const std::string word =
      key_of(text.substr(0, std::min({text.find("//"), text.find("/*"), text.find('#')})));
  for (const auto& [keyword, kind] : keywords) {
    if (word == keyword) entry.kind = kind;
  }
  if (word.empty()) sources.fail(entry.replacement.position, "expected a keyword or Promela text");

  const std::string key = key_of(entry.pattern.text);
  // It would match nothing, and the code that it is meant for would stay as it is.
  if (masked(key).find("\u201C") != std::string::npos) sources.fail(line.position, "C has straight quotes");
  if (key.ends_with("...")) {
    prefixes_.emplace_back(key.substr(0, key.size() - 3), entries_.size());
  } else {
    whole_.try_emplace(unbracketed(key), entries_.size());
  }
  entries_.push_back(std::move(entry));
}

const Entry* LookupTable::find(const std::vector<std::string>& spellings) const {
  std::size_t first = entries_.size();
  const Entry* substitute = nullptr;
  for (const std::string& spelling : spellings) {
    const std::string bare = unbracketed(key_of(spelling));
    const std::string bracketed = '(' + bare + ')';
    if (const auto found = whole_.find(bare); found != whole_.end()) first = std::min(first, found->second);
    if (const auto found = substitutes_.find(bare); found != substitutes_.end())
      substitute = &entries_[found->second];
    for (const auto& [prefix, number] : prefixes_) {
      if (bare.starts_with(prefix) || bracketed.starts_with(prefix)) first = std::min(first, number);
    }
  }
  if (first == entries_.size()) return substitute;
  return substitute != nullptr && entries_[first].kind == Kind::keep ? substitute : &entries_[first];
}

}  // namespace trawl::harness
