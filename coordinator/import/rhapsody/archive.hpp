#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/source/sources.hpp"

namespace trawl::rhapsody {

/// An object of Rhapsody's text format: `{ IState - _name = "Idle"; - _entryAction = { IAction ... } }`.
struct Object {
  struct Field {
    std::string name;
    /// Its last plain value; that of a reference is its id.
    std::string text;
    Position position;
    std::vector<Object> objects;
  };
  std::string type;
  Position position;
  std::vector<Field> fields;

  /// An empty field, text or object stands for one that is missing.
  [[nodiscard]] const Field& field(std::string_view name) const;
  [[nodiscard]] const std::string& text(std::string_view name) const { return field(name).text; }
  [[nodiscard]] const Object& object(std::string_view name) const;
  /// The members of a container.
  [[nodiscard]] const std::vector<Object>& list(std::string_view name) const {
    return object(name).field("value").objects;
  }
};

/// Reads a project, a package or a class. Throws InputError.
Object read_archive(const Sources& sources, FileId file);

}  // namespace trawl::rhapsody
