#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/source/sources.hpp"

namespace trawl {

/// A parsed XML file whose nodes know their positions. No entity is expanded but XML's own five, and
/// elements nest no deeper than `max_structure_nesting`, so readers may recurse.
class XmlFile {
 public:
  /// Throws InputError. Text that is not UTF-8 is read as Latin-1.
  XmlFile(const Sources& sources, FileId file);

  [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }
  [[nodiscard]] bool holds(pugi::xml_node node) const { return node.root() == document_; }
  [[nodiscard]] Position at(pugi::xml_node node) const;
  /// Where the value of an attribute starts; where the element does if it has no such attribute.
  [[nodiscard]] Position at(pugi::xml_node node, const char* attribute) const;

  [[noreturn]] void fail(pugi::xml_node node, std::string_view cause) const;
  std::string required(pugi::xml_node node, const char* attribute) const;

 private:
  [[nodiscard]] Position at(std::ptrdiff_t offset) const;
  void refuse_malformed(pugi::xml_node element, int depth) const;

  const Sources& sources_;
  FileId file_;
  std::string text_;  // Parsed in place, so that the address of a value gives its position.
  std::vector<std::size_t> line_starts_{0};
  pugi::xml_document document_;
};

/// A name without its namespace prefix.
inline std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

/// The children of `node` that are elements.
std::vector<pugi::xml_node> elements_in(pugi::xml_node node);

/// The words of a list that white space separates.
std::vector<std::string> words_of_list(std::string_view list);

}  // namespace trawl
