#include <sstream>

#include "common/errors.hpp"
#include "coordinator/campaign/campaign_file.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/import/toml_library.hpp"

namespace trawl::campaign {
namespace {

/// The parser counts columns in characters.
std::size_t offset_of(const std::string& text, const toml::source_position& position) {
  std::size_t at = 0;
  for (toml::source_index line = 1; line < position.line; ++line) at = text.find('\n', at) + 1;
  for (toml::source_index column = 1; column < position.column && at < text.size(); ++column) {
    do ++at;
    while (at < text.size() && (text[at] & 0xC0) == 0x80);
  }
  return at;
}

std::string value_text(const std::string& key, const std::string& value) {
  if (key == "fair") return value == "true" ? "true" : "false";
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(value), toml::format_flags::allow_unicode_strings);
  return out.str();
}

const toml::table& property_called(const toml::table& root, const std::string& name) {
  if (const toml::array* properties = root["property"].as_array()) {
    for (const toml::node& node : *properties) {
      const toml::table* entry = node.as_table();
      if (entry != nullptr && (*entry)["name"].value<std::string>() == name) return *entry;
    }
  }
  throw InputError("the campaign has no property called " + one_line(name));
}

void remove_key(std::string& text, std::size_t begin, std::size_t end) {
  const std::size_t rest = std::min(text.find_first_not_of(" \t\r", end), text.size());
  const bool commented = rest < text.size() && text[rest] == '#';
  if (!commented) begin = text.rfind('\n', begin) + 1;
  text.erase(begin, rest + !commented - begin);
}

void set_key(std::string& text, const std::string& name, const std::string& key, const std::string& value,
             const std::string& line_end) {
  const toml::table root = toml::parse(text);
  const toml::table& entry = property_called(root, name);
  if (entry.is_inline()) throw InputError("only a property written as [[property]] can be edited here");
  const auto found = entry.find(key);
  if (found == entry.end()) {
    if (value.empty()) return;
    std::size_t last = 0;
    for (const auto& [other, node] : entry) last = std::max(last, offset_of(text, node.source().end));
    text.insert(text.find('\n', last) + 1, key + " = " + value_text(key, value) + line_end);
    return;
  }
  const toml::node& node = found->second;
  const std::size_t end = offset_of(text, node.source().end);
  if (value.empty()) return remove_key(text, offset_of(text, found->first.source().begin), end);
  const std::size_t begin = offset_of(text, node.source().begin);
  if (node.value<std::string>() != value) text.replace(begin, end - begin, value_text(key, value));
}

}  // namespace

std::string with_property(std::string text, const std::string& name, const Fields& fields) {
  for (const auto& [key, value] : fields) {
    if (std::ranges::count(property_keys, key) == 0)
      throw InputError("a property has no key " + one_line(key));
  }
  if (!fields.contains("name") || fields.at("name").empty()) throw InputError("a property needs a name");
  const std::string line_end = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  if (!text.ends_with('\n')) text += line_end;
  if (name.empty()) {
    text += line_end + "[[property]]" + line_end;
    for (const std::string& key : property_keys) {
      if (fields.contains(key) && !fields.at(key).empty())
        text.append(key).append(" = ").append(value_text(key, fields.at(key))).append(line_end);
    }
    return text;
  }
  try {
    // The name goes last, since the property is found by it.
    for (const std::string& key : property_keys) {
      if (key != "name" && fields.contains(key)) set_key(text, name, key, fields.at(key), line_end);
    }
    set_key(text, name, "name", fields.at("name"), line_end);
  } catch (const toml::parse_error& error) {
    throw InputError("the campaign's file is not valid TOML: " + std::string(error.description()));
  }
  return text;
}

}  // namespace trawl::campaign
