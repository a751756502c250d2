#include "coordinator/import/rhapsody/archive.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/source/limits.hpp"
#include "coordinator/export/words.hpp"

namespace trawl::rhapsody {
namespace {

class ArchiveReader {
 public:
  ArchiveReader(const Sources& sources, FileId file)
      : sources_(sources), text_(sources[file].text), here_{file, 1, 1} {}

  Object read() {
    if (!text_.starts_with("I-Logix-RPY-Archive"))
      sources_.fail(
          here_,
          "expected 'I-Logix-RPY-Archive'; trawl reads Rhapsody's text format, not that of .rpyx and .sbsx");
    while (at_ < text_.size() && text_[at_] != '{') advance();
    return object(1);
  }

 private:
  char advance() {
    if (at_ == text_.size()) sources_.fail(here_, "the file ends within an object");
    here_.line += text_[at_] == '\n' ? 1 : 0;
    here_.column = text_[at_] == '\n' ? 1 : here_.column + 1;
    return text_[at_++];
  }

  char peek() {
    while (at_ == text_.size() || std::isspace(static_cast<unsigned char>(text_[at_])) != 0) advance();
    return text_[at_];
  }

  std::string word() {
    peek();
    std::string found(1, advance());
    while (at_ < text_.size() && std::string_view(" \t\n;={}\"").find(text_[at_]) == std::string_view::npos)
      found += advance();
    return found;
  }

  std::string quoted() {
    std::string found;
    advance();
    for (char c = advance(); c != '"'; c = advance()) found += c == '\\' ? advance() : c;
    return as_utf8(found);
  }

  /// A minus sign starts a number, and with a blank after it a field.
  bool starts_field() { return peek() == '-' && text_.substr(at_, 2) == "- "; }

  Object object(int depth) {
    check_nesting(depth, max_structure_nesting, "objects", sources_, here_);
    Object result{.position = here_};
    advance();
    result.type = word();
    result.fields.emplace_back();
    while (peek() != '}') {
      Object::Field& field = result.fields.back();
      if (starts_field()) {
        advance();
        result.fields.push_back({word()});
        if (peek() != '=') sources_.fail(here_, "expected '='");
        advance();
      } else if (peek() == '{') {
        field.objects.push_back(object(depth + 1));
      } else if (peek() == ';') {
        advance();
      } else {
        field.position = here_;
        field.text = peek() == '"' ? quoted() : word();
      }
    }
    advance();
    return result;
  }

  const Sources& sources_;
  std::string_view text_;
  std::size_t at_ = 0;
  Position here_;
};

}  // namespace

const Object::Field& Object::field(std::string_view name) const {
  static const Field missing;
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? missing : *found;
}

const Object& Object::object(std::string_view name) const {
  static const Object missing;
  const std::vector<Object>& objects = field(name).objects;
  return objects.empty() ? missing : objects[0];
}

Object read_archive(const Sources& sources, FileId file) { return ArchiveReader(sources, file).read(); }

}  // namespace trawl::rhapsody
