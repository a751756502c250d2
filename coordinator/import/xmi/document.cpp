#include "coordinator/import/xmi/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "common/source/files.hpp"

namespace trawl::xmi {
namespace {

bool is_reference(Element element) { return element.attribute("xmi:idref") || element.attribute("href"); }

/// The path in a reference, whose special characters are written as in a URL.
std::string unescaped(std::string_view text) {
  std::string path;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string digits(text.substr(i + 1, 2));
    const bool escape = text[i] == '%' && digits.size() == 2 &&
                        std::ranges::all_of(digits, [](unsigned char c) { return std::isxdigit(c) != 0; });
    path += escape ? static_cast<char>(std::stoi(digits, nullptr, 16)) : text[i];
    i += escape ? 2 : 0;
  }
  return path;
}

}  // namespace

std::string type_of(Element element) {
  static const std::map<std::string_view, std::string> implied{{"region", "Region"},
                                                               {"transition", "Transition"},
                                                               {"trigger", "Trigger"},
                                                               {"deferrableTrigger", "Trigger"},
                                                               {"connectionPoint", "Pseudostate"},
                                                               {"connection", "ConnectionPointReference"},
                                                               {"ownedAttribute", "Property"},
                                                               {"ownedPort", "Port"},
                                                               {"ownedConnector", "Connector"},
                                                               {"ownedOperation", "Operation"},
                                                               {"ownedParameter", "Parameter"},
                                                               {"ownedLiteral", "EnumerationLiteral"},
                                                               {"ownedRule", "Constraint"},
                                                               {"ownedComment", "Comment"},
                                                               {"lifeline", "Lifeline"},
                                                               {"message", "Message"},
                                                               {"operand", "InteractionOperand"}};
  for (const char* key : {"xmi:type", "xsi:type"}) {
    if (element.attribute(key)) return std::string(local_name(element.attribute(key).value()));
  }
  const std::string_view tag = element.name();
  if (tag.starts_with("uml:")) return std::string(local_name(tag));
  const auto known = implied.find(tag);
  return known == implied.end() ? "" : known->second;
}

std::string property_of(Element element, const char* property) {
  if (element.attribute(property)) return element.attribute(property).value();
  return element.child(property).text().get();
}

std::string text_of(Element element) {
  for (const char* part : {"specification", "expr"}) {
    const Element inner = element.child(part);
    if (inner && !is_reference(inner)) return inner.text() ? inner.text().get() : text_of(inner);
  }
  for (const char* property : {"body", "value", "symbol"}) {
    std::string text = property_of(element, property);
    if (!text.empty()) return text;
  }
  const std::string type = type_of(element);
  if (type == "LiteralBoolean") return "false";
  if (type == "LiteralInteger" || type == "LiteralUnlimitedNatural" || type == "LiteralReal") return "0";
  // StarUML writes the text of a guard where others refer to a value.
  return type == "Constraint" ? element.attribute("specification").value() : "";
}

std::string external_name(Element element, const char* property) {
  const std::string reference = element.child(property).attribute("href").value();
  return reference.substr(reference.find_last_of("#/") + 1);
}

Document::Document(Sources& sources, FileId file) : sources_(sources) {
  const Element root = load(file).xml.root();
  if (root.attribute("xmi.version"))
    fail(root, "this is XMI 1 (UML 1); export the model as XMI 2 with UML 2");
  if (local_name(root.name()) != "XMI" && type_of(root).empty())
    fail(root, fmt::format("expected <xmi:XMI> or <uml:Model>, found <{}>", root.name()));
}

Document::File& Document::load(FileId id) {
  const auto known = std::ranges::find(files_, id, &File::id);
  if (known != files_.end()) return *known;
  File& file = files_.emplace_back(sources_, id);
  index(file, file.xml.root(), false);
  return file;
}

void Document::index(File& file, Element element, bool in_extension) {
  const std::string_view tag = local_name(element.name());
  in_extension = in_extension || tag == "Extension" || tag == "eAnnotations";
  // Some tools write an element twice under one id, so the first stands for it.
  if (element.attribute("xmi:id")) file.ids.emplace(element.attribute("xmi:id").value(), element);
  if (!in_extension && !is_reference(element)) file.by_type[type_of(element)].push_back(element);
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (std::string_view(attribute.name()).starts_with("base_"))
      file.applied.emplace(attribute.value(), element);
  }
  for (const Element child : elements_in(element)) index(file, child, in_extension);
}

const Document::File& Document::file_of(Element element) const {
  const auto file = std::ranges::find_if(files_, [&](const File& f) { return f.xml.holds(element); });
  return file == files_.end() ? files_.front() : *file;
}

const std::vector<Element>& Document::all(const std::string& type) const {
  static const std::vector<Element> nothing;
  const auto found = files_.front().by_type.find(type);
  return found == files_.front().by_type.end() ? nothing : found->second;
}

Element Document::find(const std::string& id) const {
  const auto found = files_.front().ids.find(id);
  return found == files_.front().ids.end() ? Element() : found->second;
}

Element Document::resolve(Element from, const char* property, const std::string& reference) {
  const File* file = &file_of(from);
  const std::size_t mark = reference.find('#');
  if (mark != std::string::npos && mark > 0) {
    const std::filesystem::path path = unescaped(reference.substr(0, mark));
    const bool is_model = extension_of(path) == ".uml" || extension_of(path) == ".xmi";
    if (!is_model || path.is_absolute() || reference.find(':') < mark) return {};
    const std::optional<FileId> other = sources_.open(path_beside(sources_, {file->id}, path));
    if (!other) return {};
    file = &load(*other);
  }
  const auto found = file->ids.find(reference.substr(mark + 1));
  if (found == file->ids.end()) {
    sources_.fail(file_of(from).xml.at(from, property),
                  fmt::format("'{}' refers to '{}', which no element has as its id", property, reference));
  }
  return found->second;
}

std::vector<Element> Document::follow_all(Element element, const char* property) {
  std::vector<Element> found;
  for (const std::string& id : words_of_list(element.attribute(property).value()))
    found.push_back(resolve(element, property, id));
  for (const Element child : element.children(property)) {
    const char* key = child.attribute("href") ? "href" : "xmi:idref";
    found.push_back(is_reference(child) ? resolve(child, property, child.attribute(key).value()) : child);
  }
  std::erase(found, Element());
  return found;
}

Element Document::follow(Element element, const char* property) {
  const std::vector<Element> found = follow_all(element, property);
  return found.empty() ? Element() : found.front();
}

Element Document::require(Element element, const char* property) {
  if (const Element found = follow(element, property)) return found;
  if (const pugi::xml_attribute outside = element.child(property).attribute("href"))
    fail(element, fmt::format("its '{}' is in '{}', which is not at hand", property, outside.value()));
  fail(element, fmt::format("<{}> needs a '{}'", element.name(), property));
}

std::vector<Element> Document::stereotypes(Element element) const {
  std::vector<Element> found;
  const auto [first, last] = file_of(element).applied.equal_range(element.attribute("xmi:id").value());
  for (auto entry = first; entry != last; ++entry) found.push_back(entry->second);
  return found;
}

}  // namespace trawl::xmi
