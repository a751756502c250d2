#include <fmt/core.h>

#include <filesystem>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/campaign/campaign_file.hpp"
#include "coordinator/cli/options.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/import/toml_file.hpp"

namespace trawl::campaign {
namespace {

class Reader : TomlFile {
 public:
  Reader(CampaignFile& file, FileId id) : TomlFile(file.sources, id), file_(file), id_(id) {}

  /// False if the file is no campaign.
  bool read() {
    const toml::table& root = this->root();
    if (!root.empty() && !root.contains("model") && !root.contains("property") && !root.contains("budget"))
      return false;
    allow(root, {"title", "budget", "model", "property"});
    if (root.contains("title")) file_.title = text(root.at("title"));
    if (root.contains("budget")) read_budget(table(root.at("budget")));
    for (const toml::node& node : list(root, "model")) read_model(table(node));
    if (file_.models.empty()) file_.sources.fail({id_, 1, 1}, "a campaign needs a [[model]]");
    for (const toml::node& node : list(root, "property")) read_property(table(node));
    return true;
  }

 private:
  [[nodiscard]] const toml::array& list(const toml::table& owner, const std::string& key) const {
    if (!owner.contains(key)) return nothing_;
    const toml::node& node = owner.at(key);
    if (node.is_table()) fail(node.source(), fmt::format("write [[{}]]", key));
    check_count(TomlFile::list(node).size(), max_list_length, "entries", file_.sources, at(node.source()));
    return *node.as_array();
  }
  [[nodiscard]] std::string path(const toml::node& node) const {
    std::string path = path_beside(file_.sources, {id_}, text(node));
    if (std::error_code error; !std::filesystem::exists(path, error))
      fail(node.source(), "no such file: " + one_line(path));
    return path;
  }
  [[nodiscard]] const toml::node& required(const toml::table& owner, const std::string& key) const {
    if (!owner.contains(key)) fail(owner.source(), fmt::format("this needs a '{}'", key));
    return owner.at(key);
  }

  void allow(const toml::table& owner, const std::vector<std::string>& keys) const {
    for (const auto& [key, value] : owner) {
      if (std::ranges::count(keys, key.str()) > 0) continue;
      fail(key.source(),
           fmt::format("unknown key '{}'; the keys here are {}", one_line(key.str()), joined(keys, ", ")));
    }
  }

  /// Numbers are read as the command line reads them.
  template <class Target>
  void amount(const toml::table& owner, const char* key, Target& target, auto parse) const {
    if (!owner.contains(key)) return;
    const toml::node& node = owner.at(key);
    const std::string written = scalar(node);
    try {
      target = static_cast<Target>(parse(written));
    } catch (const InputError& error) {
      fail(node.source(), error.what());
    }
  }
  [[nodiscard]] std::string scalar(const toml::node& node) const {
    return node.is_integer() ? std::to_string(node.as_integer()->get()) : text(node);
  }

  void read_budget(const toml::table& budget) {
    allow(budget, {"time", "memory", "rounds", "shorten"});
    amount(budget, "time", file_.limits.seconds, parse_duration);
    amount(budget, "shorten", file_.limits.shorten_seconds, parse_duration);
    amount(budget, "memory", file_.limits.memory, parse_size);
    amount(budget, "rounds", file_.limits.rounds,
           [](const std::string& text) { return parse_count(text, 0, 10); });
  }

  void read_model(const toml::table& entry) {
    allow(entry, {"name", "file", "language", "defines", "include", "drivers", "sweep"});
    ModelEntry model{.import = {.path = path(required(entry, "file"))}, .position = at(entry.source())};
    model.name = entry.contains("name") ? text(entry.at("name"))
                                        : std::filesystem::path(model.import.path).stem().string();
    if (std::ranges::count(file_.models, model.name, &ModelEntry::name) > 0)
      fail(entry.source(), "a second model called " + one_line(model.name));
    if (entry.contains("language")) {
      model.import.language = text(entry.at("language"));
      if (std::ranges::count(languages(), model.import.language, &Language::name) == 0)
        fail(entry.at("language").source(), "unknown language '" + one_line(model.import.language) + "'");
    }
    for (const toml::node& node : list(entry, "defines")) model.import.defines.push_back(text(node));
    for (const toml::node& node : list(entry, "include")) model.import.include_folders.push_back(path(node));
    for (const toml::node& node : list(entry, "drivers")) model.drivers.push_back(path(node));
    if (entry.contains("sweep")) {
      const toml::table& sweep = table(entry.at("sweep"));
      for (const auto& [key, values] : sweep) {
        const std::string macro(key.str());
        for (const toml::node& node : list(sweep, macro)) model.sweep[macro].push_back(scalar(node));
        if (!model.sweep.contains(macro)) fail(values.source(), "a sweep needs at least one value");
      }
    }
    file_.models.push_back(std::move(model));
  }

  [[nodiscard]] std::string model_name(const toml::node& node) const {
    std::vector<std::string> known;
    known.reserve(file_.models.size());
    for (const ModelEntry& model : file_.models) known.push_back(model.name);
    std::string name = text(node);
    if (std::ranges::count(known, name) == 0)
      fail(node.source(), fmt::format("no model '{}'; there are {}", one_line(name), joined(known, ", ")));
    return name;
  }

  void read_property(const toml::table& entry) {
    allow(entry, property_keys);
    PropertyEntry property{.position = at(entry.source())};
    for (const auto& [name, value] : entry) {
      const std::string key(name.str());
      property.positions[key] = at(value.source());
      if (key == "fair") {
        if (!value.is_boolean()) fail(value.source(), "expected true or false");
        if (value.as_boolean()->get()) property.fields[key] = "true";
      } else if (key == "model" && value.is_array()) {
        for (const toml::node& node : *value.as_array()) property.models.push_back(model_name(node));
        if (property.models.empty()) fail(value.source(), "name at least one model");
      } else {
        property.fields[key] = text(value);
        if (key == "model") property.models.push_back(model_name(value));
        if (property[key].empty() && key != "description")
          fail(value.source(), fmt::format("'{}' is empty", key));
      }
    }
    const std::string& name = text(required(entry, "name"));
    if (std::ranges::any_of(file_.properties,
                            [&](const PropertyEntry& other) { return other["name"] == name; })) {
      fail(entry.at("name").source(), "a second property called " + one_line(name));
    }
    if (property.models.empty()) property.models.push_back(file_.models[0].name);
    file_.properties.push_back(std::move(property));
  }

  CampaignFile& file_;
  FileId id_;
  toml::array nothing_;
};

}  // namespace

std::optional<CampaignFile> parse_campaign(const std::string& path, const std::string& text) {
  CampaignFile file;
  file.title = std::filesystem::path(path).stem();
  if (!Reader(file, file.sources.add(path, text)).read()) return std::nullopt;
  return file;
}

}  // namespace trawl::campaign
