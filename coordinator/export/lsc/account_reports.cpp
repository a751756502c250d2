#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "coordinator/export/json.hpp"
#include "coordinator/export/lsc/accounts.hpp"
#include "coordinator/export/words.hpp"

namespace trawl::lsc {
namespace {

using Ending = Path::Ending;

/// By ending.
constexpr std::array<const char*, 4> nouns{"legal path", "violation", "divergent path", "unfinished path"};
constexpr std::array<const char*, 4> verdicts{"legal", "violation", "divergent", "unfinished"};
constexpr std::array<const char*, 4> count_keys{"legal_paths", "violations", "divergent", "unfinished"};

/// An unfinished path is shown by its two ends.
constexpr std::size_t margin = 20;

std::string entries_text(const Account& account, std::size_t first_input) {
  std::size_t width = 0;
  for (const Account::Entry& entry : account.entries) width = std::max(width, entry.text.size());
  std::string text;
  std::size_t inputs = 0;
  std::size_t events = 0;
  const std::size_t last = account.length();
  for (const Account::Entry& entry : account.entries) {
    ++(entry.given ? inputs : events);
    if (inputs <= first_input) continue;
    if (account.ending == Ending::too_long && events > margin && events + margin <= last) {
      if (!text.ends_with("...\n")) text += "         ...\n";
      continue;
    }
    const std::string line =
        entry.time.empty() ? entry.text : fmt::format("{:<{}}  at {}", entry.text, width, entry.time);
    text += fmt::format("  {:>5}  {}\n", entry.given ? "input" : std::to_string(events), line);
  }
  return text;
}

Json account_json(const Sources& sources, const Account& account) {
  Json json{{"verdict", verdicts[index_of(account.ending)]},
            {"length", account.length()},
            {"events", Json::array()},
            {"constraints", account.constraints},
            {"happened", account.happened},
            {"values", Json::object()}};
  for (const Account::Entry& entry : account.entries) {
    json["events"].push_back({{"text", entry.text}, {"input", entry.given}});
    if (!entry.time.empty()) json["events"].back()["time"] = entry.time;
  }
  for (const auto& [name, value] : account.values) json["values"][name] = value;
  if (account.ending != Ending::clean) json["message"] = account.message;
  if (account.ending == Ending::fault)
    json.update({{"where", sources.where(account.position)}, {"cut", account.cut}});
  return json;
}

}  // namespace

std::string account_text(const Sources& sources, const Account& account, std::size_t number,
                         std::size_t first_input) {
  std::string text = fmt::format("{} {}, of length {}\n{}", nouns[index_of(account.ending)], number,
                                 account.length(), entries_text(account, first_input));
  const auto row = [&](const char* word, const std::vector<std::string>& parts) {
    if (!parts.empty()) text += fmt::format("  {} {}\n", word, one_line(joined(parts, ", "), 2000));
  };
  std::vector<std::string> values;
  values.reserve(account.values.size());
  for (const auto& [name, value] : account.values) values.push_back(fmt::format("{} = {}", name, value));
  row("where", account.constraints);
  row("leaves", values);
  row("contains", {account.happened.begin(), account.happened.end()});
  for (const std::string& event : account.cut) row("the cut is at", {event});
  if (account.ending == Ending::fault)
    return text + sources.diagnostic(account.position, "violation", account.message) + '\n';
  return account.message.empty() ? text : text + "  " + account.message + '\n';
}

std::string tally_text(const Paths& paths) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < nouns.size(); ++i) {
    if (i > index_of(Ending::fault) && paths.counts[i] == 0) continue;
    parts.push_back((paths.counts[i] == UINT64_MAX ? "at least " : "") + counted(paths.counts[i], nouns[i]));
  }
  return joined(parts, ", ");
}

std::string accounts_json(const Played& played, const std::vector<Account>& accounts, bool complete) {
  Json json{{"complete", complete}, {"paths", Json::array()}};
  for (std::size_t i = 0; i < count_keys.size(); ++i) json[count_keys[i]] = played.paths.counts[i];
  for (const Account& account : accounts)
    json["paths"].push_back(account_json(played.script.model.sources, account));
  return json_text(json);
}

}  // namespace trawl::lsc
