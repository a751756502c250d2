#include "coordinator/workflow/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/source/text.hpp"
#include "coordinator/export/words.hpp"

namespace trawl::workflow {
namespace {

void list_unused(const Sources& sources, const Setting& block, std::vector<std::string>& lines) {
  std::vector<std::string> names;
  Position first;
  for (const Setting& part : block.parts) {
    if (part.is_block || part.used) continue;
    if (names.empty()) first = part.position;
    names.push_back(one_line(part.written_key) + " = " +
                    one_line(part.value.empty() ? "\"\"" : part.value, 30));
  }
  if (!names.empty()) {
    lines.push_back(fmt::format("{}: note: no counterpart in '{}': {}", sources.where(first),
                                one_line(block.written_key), joined(names, ", ")));
  }
  for (const Setting& part : block.parts) list_unused(sources, part, lines);
}

}  // namespace

std::string folded(std::string text) {
  std::ranges::replace(text, '_', '#');
  return lower_case(text);
}

std::vector<std::string> unused_settings(const Sources& sources, const Setting& workflow) {
  std::vector<std::string> lines;
  list_unused(sources, workflow, lines);
  return lines;
}

std::vector<Block> Block::blocks() const {
  std::vector<Block> found;
  if (!exists()) return found;
  for (const Setting& part : setting_->parts) {
    if (part.is_block) found.emplace_back(*sources_, &part);
  }
  return found;
}

Block Block::block(std::string_view key) const {
  for (const Block& part : blocks()) {
    if (part.key() == key) return part;
  }
  return {*sources_, nullptr};
}

std::vector<const Setting*> Block::values() const {
  std::vector<const Setting*> found;
  if (!exists()) return found;
  for (const Setting& part : setting_->parts) {
    if (!part.is_block) found.push_back(&part);
  }
  return found;
}

const Setting* Block::find(std::string_view key) const {
  const Setting* last = nullptr;
  for (const Setting* part : values()) {
    if (part->key == key) last = part;
  }
  return last;
}

std::string Block::text(std::string_view key, const std::string& otherwise) const {
  const Setting* setting = find(key);
  if (setting == nullptr) return otherwise;
  setting->used = true;
  return setting->value;
}

bool Block::truth(std::string_view key, bool otherwise) const {
  const std::string value = folded(text(key, otherwise ? "true" : "false"));
  if (value != "true" && value != "false") fail(key, "expected true or false");
  return value == "true";
}

std::optional<std::uint64_t> Block::count(std::string_view key, std::uint64_t least,
                                          std::uint64_t most) const {
  const std::string value = text(key, "-1");
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error != std::errc() || end != value.data() + value.size()) fail(key, "expected a whole number");
  if (number < 0) return std::nullopt;
  const auto counted = static_cast<std::uint64_t>(number);
  if (counted < least || counted > most)
    fail(key, fmt::format("expected -1, or a number from {} to {}", least, most));
  return counted;
}

void Block::agree(std::string_view key, std::string_view value) const {
  const Setting* setting = find(key);
  if (setting != nullptr && folded(setting->value) == value) setting->used = true;
}

void Block::fail(std::string_view cause) const { sources_->fail(setting_->position, cause); }

void Block::fail(std::string_view key, std::string_view cause) const {
  const Setting* setting = find(key);
  sources_->fail((setting != nullptr ? setting : setting_)->position, cause);
}

}  // namespace trawl::workflow
