#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "coordinator/import/xmi/xml_file.hpp"

namespace trawl::xmi {

using Element = pugi::xml_node;

/// The metaclass without its prefix, such as "State": that of `xmi:type`, or else the one that the tag
/// implies. Empty for a null element.
std::string type_of(Element element);

inline std::string name_of(Element element) { return element.attribute("name").value(); }

/// A property that tools write as an attribute or as a child element with text, such as `body`.
std::string property_of(Element element, const char* property);

/// The text of a value specification, a constraint or an opaque behaviour. A literal without a value
/// gives its default. Empty if there is none.
std::string text_of(Element element);

/// The last word of a reference that leads out of the file: "Integer" for a primitive type of a library.
std::string external_name(Element element, const char* property);

/// A UML model in XMI: its file, and the files beside it that references lead to.
class Document {
 public:
  /// Throws InputError if the file is no XMI.
  Document(Sources& sources, FileId file);

  /// The main file's elements of one metaclass, in document order. What a tool keeps in `xmi:Extension` and
  /// in annotations is left out.
  [[nodiscard]] const std::vector<Element>& all(const std::string& type) const;

  /// What `property` refers to, written as an attribute, or as children with `xmi:idref` or `href`, or
  /// owned in place. A dangling reference is an error. One to a library or a missing file is left out.
  std::vector<Element> follow_all(Element element, const char* property);
  /// The first of these, or a null element.
  Element follow(Element element, const char* property);
  /// Likewise, but to find none is an error.
  Element require(Element element, const char* property);
  /// The element of the main file with this id, or a null element.
  [[nodiscard]] Element find(const std::string& id) const;

  /// The applications of stereotypes to `element`. The local name of each one's tag is the stereotype.
  [[nodiscard]] std::vector<Element> stereotypes(Element element) const;

  [[nodiscard]] Position at(Element element) const { return file_of(element).xml.at(element); }
  [[noreturn]] void fail(Element element, std::string_view cause) const { sources_.fail(at(element), cause); }

 private:
  struct File {
    File(const Sources& sources, FileId file) : xml(sources, file), id(file) {}
    XmlFile xml;
    FileId id;
    std::map<std::string, Element> ids;
    std::map<std::string, std::vector<Element>> by_type;
    std::multimap<std::string, Element> applied;
  };
  File& load(FileId id);
  void index(File& file, Element element, bool in_extension);
  [[nodiscard]] const File& file_of(Element element) const;
  Element resolve(Element from, const char* property, const std::string& reference);

  Sources& sources_;
  std::deque<File> files_;
};

}  // namespace trawl::xmi
