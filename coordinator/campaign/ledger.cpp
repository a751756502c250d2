#include "coordinator/campaign/ledger.hpp"

#include <array>
#include <ctime>
#include <nlohmann/json.hpp>
#include <sstream>

#include "common/errors.hpp"
#include "coordinator/export/vetted_json.hpp"
#include "storage/append.hpp"
#include "storage/files.hpp"

namespace trawl {

static void from_json(const nlohmann::json& json, Verdict& verdict) {
  verdict = Verdict{vetted_choice(json, static_cast<std::uint8_t>(Verdict::violated))};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Discovery, kind, message, where, trace, steps)

namespace campaign {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Milestone, time, event, detail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Standing, fingerprint, verdict, round, exhaustive, seconds, search_seconds,
                                   reason, vacuous, states, estimate, fired, transitions, suspect, small,
                                   alone, run, turns, inconclusive, violation, first_steps, cleared_depth,
                                   shorten_seconds, shortened, shortest, history)

namespace {

constexpr int ledger_version = 1;

std::string time_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

}  // namespace

void Standing::settle(Verdict decided) {
  verdict = decided;
  reason.clear();
  const bool was_broken = !history.empty() && history.back().event == "broke";
  if (decided == Verdict::violated && !was_broken)
    history.push_back({time_now(), "broke", violation.message});
  if (decided == Verdict::holds && (was_broken || history.empty()))
    history.push_back({time_now(), was_broken ? "mended" : "held", ""});
}

Ledger read_ledger(const std::filesystem::path& path) {
  const auto text = file_contents(path);
  if (!text) return {};
  try {
    std::istringstream lines(*text);
    std::string line;
    std::getline(lines, line);
    const Json json = vetted(Json::parse(line));
    if (json.at("version") != ledger_version)
      throw Failure(path.string() + " was written by another version of trawl");
    auto ledger = json.at("checks").get<Ledger>();
    while (std::getline(lines, line)) {
      const Json changes = vetted(Json::parse(line, nullptr, false));
      if (changes.is_discarded()) continue;  // A crash or a full disk has torn it, so its job is done again.
      for (auto& [name, standing] : changes.get<Ledger>()) ledger[name] = std::move(standing);
    }
    return ledger;
  } catch (const Json::exception& error) {
    throw Failure(path.string() + " is damaged; remove it to start afresh: " + error.what());
  }
}

void write_ledger(const std::filesystem::path& path, const Ledger& ledger) {
  replace_file(path, {json_text({{"version", ledger_version}, {"checks", ledger}}, -1)}, Durability::synced);
}

void append_to_ledger(const std::filesystem::path& path, const Ledger& changes) {
  append_to_file(path, json_text(changes, -1));
}

}  // namespace campaign
}  // namespace trawl
