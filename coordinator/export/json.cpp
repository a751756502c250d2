#include "coordinator/export/json.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "coordinator/export/vetted_json.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/run_record.hpp"

namespace trawl {
namespace {

constexpr int record_version = 1;

template <class Field>
Json field_json(const Field& field) {
  return field;
}
Json field_json(const std::string& field) { return exact_text(field); }
Json field_json(const std::vector<std::string>& field) {
  Json list = Json::array();
  for (const std::string& text : field) list.push_back(exact_text(text));
  return list;
}

template <class Field>
void read_field(const Json& json, Field& field) {
  if constexpr (std::is_enum_v<Field>) {
    field = Field{vetted_choice(json)};
  } else {
    json.get_to(field);
  }
}
void read_field(const Json& json, std::string& field) { field = exact_text_from(json); }
void read_field(const Json& json, std::vector<std::string>& field) {
  for (const Json& text : json.get_ref<const Json::array_t&>()) field.push_back(exact_text_from(text));
}

auto writer(Json& json) {
  return [&json](const char* key, const auto& field) { json[key] = field_json(field); };
}

/// A key that an earlier version did not write leaves its field at the default.
auto reader(const Json& json) {
  return [&json](const char* key, auto& field) {
    if (json.contains(key)) read_field(json[key], field);
  };
}

void import_fields(auto& options, auto visit) {
  visit("path", options.path);
  visit("language", options.language);
  visit("defines", options.defines);
  visit("include_folders", options.include_folders);
  visit("formulas", options.formulas);
  visit("invariants", options.invariants);
  visit("predicates", options.predicates);
  visit("outgrown", options.outgrown);
  visit("more_paths", options.more_paths);
  visit("part", options.part);
  visit("ports", options.ports);
  visit("semantics", options.semantics);
  visit("backlog", options.backlog);
  visit("inputs", options.inputs);
  visit("script", options.script);
}

void route_fields(auto& route, auto visit) {
  visit("waypoints", route.waypoints);
  visit("conditions", route.conditions);
  visit("any_order", route.any_order);
}

void request_fields(auto& request, auto visit) {
  visit("command", request.command);
  visit("import", request.import);
  visit("properties", request.properties);
  visit("fair", request.fair);
  visit("keep_going", request.keep_going);
  visit("shortest", request.shortest);
  visit("reduce", request.reduce);
  visit("merge", request.merge);
  visit("merge_scope", request.merge_scope);
  visit("order", request.order);
  visit("seed", request.seed);
  visit("max_depth", request.max_depth);
  visit("max_steps", request.max_steps);
  visit("max_nodes", request.max_nodes);
  visit("max_width", request.max_width);
  visit("first_round", request.first_round);
  visit("last_round", request.last_round);
  visit("swarm", request.swarm);
  visit("observe", request.observe);
  visit("reach", request.reach);
  visit("avoid", request.avoid);
  visit("prefer", request.prefer);
  visit("until_covered", request.until_covered);
  visit("coverage_scope", request.coverage_scope);
  visit("filters", request.filters);
  visit("route", request.route);
  visit("reuse", request.reuse);
  visit("reuse_run", request.reuse_run);
  visit("changed_since", request.changed_since);
  visit("jump_height", request.jump.height);
  visit("jump_width", request.jump.width);
  visit("jump_trials", request.jump.trials);
}

std::string checksum(const Json& json) {
  const std::string text = json_text(json);
  return std::to_string(XXH3_64bits(text.data(), text.size()));
}

}  // namespace

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json exact_text(const std::string& text) {
  std::string utf8 = as_utf8(text);
  return utf8 == text ? Json(std::move(utf8)) : Json{{"latin1", std::move(utf8)}};
}

std::string exact_text_from(const Json& json) {
  if (!json.is_object()) return json.get<std::string>();
  const auto& utf8 = json.at("latin1").get_ref<const std::string&>();
  std::string bytes;
  for (std::size_t i = 0; i < utf8.size(); ++i) {
    const bool two_bytes = (utf8[i] & 0x80) != 0;
    bytes += two_bytes ? static_cast<char>((utf8[i] & 3) << 6 | (utf8[i + 1] & 0x3F)) : utf8[i];
    i += two_bytes;
  }
  return bytes;
}

void to_json(Json& json, const ImportOptions& options) { import_fields(options, writer(json)); }
void from_json(const Json& json, ImportOptions& options) { import_fields(options, reader(json)); }

void to_json(Json& json, const Route& route) { route_fields(route, writer(json)); }
void from_json(const Json& json, Route& route) { route_fields(route, reader(json)); }

void to_json(Json& json, const RecordedSources& sources) {
  json = {{"folder", exact_text(sources.folder)}, {"files", Json::array()}};
  for (const SourceFile& file : sources.files) {
    json["files"].push_back({{"path", exact_text(file.path)}, {"text", exact_text(file.text)}});
  }
}

void from_json(const Json& json, RecordedSources& sources) {
  sources.folder = exact_text_from(json.at("folder"));
  for (const Json& file : json.at("files")) {
    sources.files.push_back({exact_text_from(file.at("path")), exact_text_from(file.at("text"))});
  }
}

std::string record_json(const RunRecord& record) {
  Json json{{"version", record_version}, {"sources", record.sources}};
  request_fields(record.request, writer(json["request"]));
  json["checksum"] = checksum(json);
  return json_text(json);
}

RunRecord parse_record(const std::string& text, const std::string& origin) {
  try {
    Json json = vetted(Json::parse(text));
    if (json.at("version") != record_version)
      throw Failure(origin + " was written by another version of trawl");
    const std::string recorded = json.at("checksum");
    json.erase("checksum");
    if (recorded != checksum(json)) throw Failure(origin + " is damaged: its checksum does not match");
    RunRecord record{.sources = json.at("sources")};
    request_fields(record.request, reader(json.at("request")));
    return record;
  } catch (const Json::exception& error) {
    throw Failure(origin + " is damaged: " + error.what());
  }
}

}  // namespace trawl
