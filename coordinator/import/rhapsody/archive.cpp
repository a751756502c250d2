#include "coordinator/import/rhapsody/archive.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/source/limits.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/import/text_cursor.hpp"

namespace trawl::rhapsody {
namespace {

class ArchiveReader : TextCursor {
 public:
  using TextCursor::TextCursor;

  Object read() {
    skip_blanks();
    if (!sees("I-Logix-RPY-Archive"))
      fail(position(),
           "expected 'I-Logix-RPY-Archive'; trawl reads Rhapsody's text format, not that of .rpyx and .sbsx");
    take(rest().find('{'));
    next();
    return object(1);
  }

 private:
  /// The character after the blanks, which is not taken.
  char next() {
    skip_blanks();
    if (at_end()) fail(position(), "the file ends within an object");
    return peek();
  }

  std::string word() {
    next();
    return std::string(take(rest().find_first_of(" \t\n;={}\"", 1)));
  }

  std::string quoted() {
    const Position start = position();
    std::string found;
    take();
    for (char c = take(); c != '"'; c = take()) {
      if (at_end()) fail(start, "this text is never closed");
      found += c == '\\' ? take() : c;
    }
    return as_utf8(found);
  }

  /// A minus sign starts a number, and with a blank after it a field.
  bool starts_field() { return next() == '-' && sees("- "); }

  Object object(int depth) {
    check_nesting(depth, max_structure_nesting, "objects", sources(), position());
    Object result{.position = position()};
    take();
    result.type = word();
    result.fields.emplace_back();
    while (next() != '}') {
      Object::Field& field = result.fields.back();
      if (starts_field()) {
        take();
        result.fields.push_back({word()});
        if (next() != '=') fail(position(), "expected '='");
        take();
      } else if (next() == '{') {
        field.objects.push_back(object(depth + 1));
      } else if (next() == ';') {
        take();
      } else {
        field.position = position();
        field.text = next() == '"' ? quoted() : word();
      }
    }
    take();
    return result;
  }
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
