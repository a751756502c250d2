// The targets that read something other than a model.
#include <xxhash.h>

#include <nlohmann/json.hpp>

#include "common/wire/search_codec.hpp"
#include "coordinator/campaign/ledger.hpp"
#include "coordinator/campaign/patterns.hpp"
#include "coordinator/cli/options.hpp"
#include "coordinator/export/inventory_reports.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/run/run_record.hpp"
#include "coordinator/run/timeline.hpp"
#include "coordinator/testing/verdict_judge.hpp"
#include "coordinator/workflow/requests.hpp"
#include "coordinator/workflow/serialisers.hpp"
#include "storage/block_codec.hpp"
#include "storage/sealed_file.hpp"
#include "tests/fuzz/targets.hpp"
#include "worker/reuse/old_steps.hpp"
#include "worker/search/graph/edge_log.hpp"
#include "worker/search/graph/node_ids.hpp"

namespace trawl::fuzz {
namespace {

/// It has the ports that the logs of the examples and the tests name, and takes any event at any time.
constexpr const char* logged_model = R"(@xlia< system , 1.0 >:
timed system< and > S {
@property:
  type Colour enum { red, green }
  type Pair struct { var bool on; var int[2] at; }
  var Colour k; var string s; var rational r; var int n; var Pair p; var char h; var real x;
  port input say(string, rational, Colour); port output said(string, rational, Colour);
  port input order(int); port output quote(int); port output refused;
  port input a(int); port output b(int); port output c; port input d(Pair, char, real);
@machine:
  statemachine M0 {
  @region:
    state< start > on {
      transition --> on { input say(s, r, k); }
      transition --> on { output said(s, r, k); }
      transition --> on { input order(n); }
      transition --> on { output quote(5 * n); }
      transition --> on { output refused; }
      transition --> on { input a(n); }
      transition --> on { output b(n); }
      transition --> on { output c; }
      transition --> on { input d(p, h, x); }
    }
  }
})";

Model import_logged_model(const ImportOptions& options) {
  try {
    return import_model(options, Bundle(options.path + '\n' + logged_model).sealed());
  } catch (const InputError& error) {
    throw std::logic_error(error.what());  // Or every log would seem to be refused rightly.
  }
}

void attempt(const auto& read) {
  try {
    read();
  } catch (const InputError&) {
    // The next reader may get further.
  }
}

/// All that a run reads of it, but without the searches and the files that it names.
void read_workflow(const Sources& sources) {
  using namespace workflow;
  using workflow::Block;
  const Setting root = parse_workflow(sources, FileId{0});
  const Block whole(sources, &root);
  const Block director = whole.block("director");
  Request request;
  read_general_settings(whole);
  attempt([&] { read_supervisor(director.block("supervisor"), request); });
  for (const Block& worker : director.block("worker").blocks()) {
    attempt([&] { read_purpose(worker, request); });
    attempt([&] { read_transition_coverage(worker, request); });
    attempt([&] { basic_traces(worker, {.tests = {{}}}); });
  }
  unused_settings(sources, root);
}

void read_campaign(const Bundle& bundle, const ScratchFolder& scratch) {
  // The files that it names must exist, so the seeds name this one.
  static const std::string model = scratch.write("model.pml", "");
  const auto file = campaign::parse_campaign(scratch.path() / "campaign.toml", bundle.text());
  if (!file || file->properties.empty()) return;
  for (const campaign::PropertyEntry& property : file->properties)
    attempt([&] { campaign::statement_of(property, file->sources); });
  const std::string name = file->properties.back()["name"];
  campaign::with_property(bundle.text(), name, {{"name", name + "2"}, {"ltl", ""}, {"feature", name}});
}

/// As `record_json` seals it, if it is an object.
std::string with_checksum(const std::string& text) {
  Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) return text;
  json.erase("checksum");
  const std::string plain = json_text(json);
  json["checksum"] = std::to_string(XXH3_64bits(plain.data(), plain.size()));
  return json_text(json);
}

void read_steps(std::span<const Word> words, const std::filesystem::path& folder) {
  Start start{.folder = folder};
  const std::filesystem::path version = folder / versions_folder / "0";
  std::filesystem::create_directories(version);
  CarryOver().write(version);
  StepFileWriter(version / steps_folder / "0").append(words);
  const OldSteps steps(start, 1 << 20);
}

/// The input is the name of a file, padded to a word's length, and then what lies behind its checksum.
void read_stored(std::string_view input, const ScratchFolder& scratch) {
  const std::string name(input.substr(0, input.find(' ')).substr(0, sizeof(Word)));
  const std::string text(input.substr(std::min(input.size(), sizeof(Word))));
  std::vector<Word> words(text.size() / sizeof(Word));
  text.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Word));
  std::span<const Word> rest = words;

  if (name == "job") encode(decode_job(words));
  if (name == "check" || name == "progress") {
    RunEntry run{.searches = {name == "check" ? SearchEntry{.checkpoint = decode_checkpoint(words)}
                                              : SearchEntry{.progress = decode_progress(words)}}};
    run_text(run);
    run_json(run);
  }
  if (name == "request") record_json(parse_record(with_checksum(text), name));
  if (name == "block") {
    WordBuffer records;
    for (const std::uint32_t node_words : {0, 1, 3}) decode_block(text, {{node_words}}, records);
  }
  if (name == "graph") {
    NodeIds::read(rest);
    EdgeLog(scratch.path(), 0, {}, 0).restore(rest);
  }
  if (name == "carry") {
    write_sealed(scratch.path() / "carry-over", words, Durability::cached);
    CarryOver::read(scratch.path());
  }
  if (name == "steps") read_steps(words, scratch.path());
  if (name == "sealed") read_sealed(scratch.write(name, text));
  if (name == "timeline") Timeline::read(std::filesystem::path(scratch.write(name, text)).parent_path());
  if (name == "ledger") campaign::read_ledger(scratch.write(name, text));
}

}  // namespace

void fuzz_settings(std::string_view input, const ScratchFolder& scratch) {
  const Bundle bundle(input);
  for (const std::string& text : bundle.values("--time")) attempt([&] { parse_duration(text); });
  for (const std::string& text : bundle.values("--memory")) attempt([&] { parse_size(text); });
  if (bundle.name().ends_with(".toml")) return read_campaign(bundle, scratch);
  Sources sources;
  sources.add(bundle.name(), bundle.text());
  read_workflow(sources);
}

void fuzz_log(std::string_view input, const ScratchFolder& scratch) {
  static const testing::VerdictRequest request{.import = {.path = "logged.xlia"}, .most_states = 16};
  static const testing::LogJudge judge(request, import_logged_model(request.import));
  const Bundle bundle(input);
  const std::string name = "log" + std::filesystem::path(bundle.name()).extension().string();
  const testing::VerdictReport report{.logs =
                                          judge.judge(std::vector{scratch.write(name, bundle.text())}, 1)};
  verdict_text(report);
  verdict_json(report);
  verdict_junit(report);
}

void fuzz_store(std::string_view input, const ScratchFolder& scratch) {
  try {
    read_stored(input, scratch);
  } catch (const Failure&) {
    // That is how damage is told.
  }
}

}  // namespace trawl::fuzz
