#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/source/sources.hpp"

namespace trawl::workflow {

/// `key = value`, or a block `key name 'description' { ... }`.
struct Setting {
  /// In lower case, and with `#` for each `_`: DIVERSITY takes both.
  std::string key;
  std::string written_key;
  std::string value;
  Position position;
  bool is_block = false;
  std::vector<Setting> parts;
  /// Something has acted on it. The others are named to the user.
  mutable bool used = false;
};

/// The `workflow` block of a file. Throws InputError.
Setting parse_workflow(const Sources& sources, FileId file);

/// Reads a block, which may be absent, and notes what was read.
class Block {
 public:
  Block(const Sources& sources, const Setting* setting) : sources_(&sources), setting_(setting) {}

  [[nodiscard]] bool exists() const { return setting_ != nullptr; }
  [[nodiscard]] bool is(const Block& other) const { return setting_ == other.setting_; }
  [[nodiscard]] const std::string& key() const { return setting_->key; }
  [[nodiscard]] Block block(std::string_view key) const;
  [[nodiscard]] std::vector<Block> blocks() const;
  /// Its `key = value` lines, in order. The caller marks those that it uses.
  [[nodiscard]] std::vector<const Setting*> values() const;

  /// The last that has the key, which is not marked. Null if there is none.
  [[nodiscard]] const Setting* find(std::string_view key) const;
  [[nodiscard]] std::string text(std::string_view key, const std::string& otherwise = "") const;
  [[nodiscard]] bool truth(std::string_view key, bool otherwise) const;
  /// Empty if it is absent, or below zero, which means no limit.
  [[nodiscard]] std::optional<std::uint64_t> count(std::string_view key, std::uint64_t least,
                                                   std::uint64_t most) const;
  /// Marks the key if it has this value, which is how trawl behaves anyway.
  void agree(std::string_view key, std::string_view value) const;

  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail(std::string_view key, std::string_view cause) const;

 private:
  const Sources* sources_;
  const Setting* setting_;
};

/// A line for each block that has settings that nothing has used.
std::vector<std::string> unused_settings(const Sources& sources, const Setting& workflow);

/// In lower case, and with `#` for each `_`.
std::string folded(std::string text);

}  // namespace trawl::workflow
