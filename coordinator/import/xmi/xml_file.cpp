#include "coordinator/import/xmi/xml_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/source/limits.hpp"
#include "coordinator/export/words.hpp"

namespace trawl {

XmlFile::XmlFile(const Sources& sources, FileId file)
    : sources_(sources), file_(file), text_(as_utf8(sources[file].text)) {
  for (std::size_t end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1))
    line_starts_.push_back(end + 1);
  // Line ends in attributes are kept, so that code written there keeps its lines.
  constexpr unsigned flags = (pugi::parse_default | pugi::parse_doctype) & ~pugi::parse_wconv_attribute;
  const auto parsed = document_.load_buffer_inplace(text_.data(), text_.size(), flags, pugi::encoding_utf8);
  if (!parsed) sources.fail(at(parsed.offset), fmt::format("this is no XML: {}", parsed.description()));
  for (const pugi::xml_node node : document_.children()) {
    if (node.type() == pugi::node_doctype &&
        std::string_view(node.value()).find("<!ENTITY") != std::string_view::npos)
      fail(node, "entities are never expanded or loaded; write their text in place");
    if (node.type() == pugi::node_element && node != root())
      fail(node, "this is no XML: a second root element");
  }
  refuse_malformed(root(), 1);
}

void XmlFile::refuse_malformed(pugi::xml_node element, int depth) const {
  check_nesting(depth, max_structure_nesting, "elements", sources_, at(element));
  std::set<std::string_view> names;
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (!names.insert(attribute.name()).second)
      fail(element, fmt::format("this is no XML: the attribute '{}' is given twice", attribute.name()));
  }
  check_count(names.size(), max_list_length, "attributes", sources_, at(element));
  for (const pugi::xml_node child : elements_in(element)) refuse_malformed(child, depth + 1);
}

Position XmlFile::at(std::ptrdiff_t offset) const {
  const auto next = std::ranges::upper_bound(line_starts_, static_cast<std::size_t>(offset));
  return {file_, static_cast<std::uint32_t>(next - line_starts_.begin()),
          static_cast<std::uint32_t>(offset - next[-1] + 1)};
}

Position XmlFile::at(pugi::xml_node node) const {
  return at(std::max<std::ptrdiff_t>(node.offset_debug(), 0));
}

Position XmlFile::at(pugi::xml_node node, const char* attribute) const {
  const char* value = node.attribute(attribute).value();
  return *value == '\0' ? at(node) : at(value - text_.data());
}

void XmlFile::fail(pugi::xml_node node, std::string_view cause) const { sources_.fail(at(node), cause); }

std::string XmlFile::required(pugi::xml_node node, const char* attribute) const {
  if (!node.attribute(attribute))
    fail(node, fmt::format("<{}> needs the attribute '{}'", node.name(), attribute));
  return node.attribute(attribute).value();
}

std::vector<pugi::xml_node> elements_in(pugi::xml_node node) {
  std::vector<pugi::xml_node> elements;
  for (const pugi::xml_node child : node.children()) {
    if (child.type() == pugi::node_element) elements.push_back(child);
  }
  return elements;
}

std::vector<std::string> words_of_list(std::string_view list) {
  constexpr std::string_view space = " \t\n";
  std::vector<std::string> words;
  for (std::size_t start = list.find_first_not_of(space); start != std::string_view::npos;) {
    const std::size_t end = list.find_first_of(space, start);
    words.emplace_back(list.substr(start, end - start));
    start = list.find_first_not_of(space, end);
  }
  return words;
}

}  // namespace trawl
