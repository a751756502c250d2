#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/terminal_watcher.hpp"
#include "coordinator/export/tests/formats.hpp"
#include "coordinator/export/tests/names.hpp"

namespace trawl {
namespace {

using namespace testing;

/// An option that may be repeated, or list its choices with commas.
void declare_choices(Options& options, const OptionName& name, std::vector<std::string>& chosen) {
  options.add(name, Options::Times::any, [&chosen, choices = name.placeholder](const std::string& list) {
    for (std::size_t begin = 0, end = 0; end < list.size(); begin = end + 1) {
      end = std::min(list.find(',', begin), list.size());
      const std::string word = list.substr(begin, end - begin);
      if (word.find('|') != std::string::npos ||
          ('|' + choices + '|').find('|' + word + '|') == std::string::npos) {
        throw InputError("choose from " + choices);
      }
      if (std::ranges::count(chosen, word) == 0) chosen.push_back(word);
    }
  });
}

bool is_generated(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return false;
  std::ifstream file(path);
  const std::string text{std::istreambuf_iterator<char>(file), {}};
  return text.find(generated_mark) != std::string::npos;
}

class Testgen final : public Command {
 public:
  void declare(Options& options) override {
    declare_model(options, request_.search.import);
    declare_ports(options, request_.search.import);
    options.texts({"--component", "NAME", "Test this machine alone, as the whole system uses it; repeatable"},
                  request_.components);
    options.group("Goals");
    declare_choices(options, {"--goal", goal_kinds, "What to cover; repeatable (default: transitions)"},
                    request_.goals);
    options.text({"--changed-since", "OLD", "Cover what differs from this older version"},
                 request_.changed_since);
    declare_coverage_scope(options, request_.search);
    declare_seed(options, request_.search.seed);
    options.count({"--max-length", "N", "Add no further goal to a test of N steps (default: 30)"},
                  request_.max_length, 1, 10'000);
    options.count({"--effort", "N", "Rounds of search, each four times the last (default: 3)"},
                  request_.effort, 1, 12);
    options.flag("--minimal", "Meet only the goals that were asked for, with shorter tests that catch less",
                 request_.minimal);
    declare_route(options, request_.search);
    options.texts({"--uncontrollable", "PORT", "An input that the tester automaton only sees; repeatable"},
                  uncontrollable_);
    declare_resources(options, resources_);
    options.group("Output");
    options.text({"-o,--output,--out", "DIR", "The folder of the tests"}, folder_, Options::Times::required);
    declare_choices(options, {"--format", test_formats, "Repeatable (default: log)"}, formats_);
    declare_json(options, json_);
  }

  ExitStatus run() override {
    require_folder();
    TerminalWatcher watcher;
    watcher.begin("");
    const Suite suite = generate_suite(request_, resources_, watcher);
    watcher.clear_line();
    if (suite.interface.ports.empty()) {
      watcher.tell("warning: the model exchanges nothing with an environment, so its tests have no events");
    }
    if (suite.count(GoalResult::State::open) > 0 && !suite.interrupted) {
      watcher.tell(
          fmt::format("note: --effort {} would search further for the open goals", request_.effort + 1));
    }
    std::vector<SuiteFile> files = tester_files(suite);
    if (formats_.empty()) formats_ = {"log"};
    std::vector<std::string> tests;
    for (const std::string& format : formats_) {
      for (SuiteFile& file : suite_files(suite, format)) {
        if (file.is_test && format == formats_[0]) tests.push_back(path_of(file.name));
        // Users edit the configuration of a TTCN-3 suite, and may put a test port of their own in its place.
        if (file.is_test || !is_users_own(file.name)) files.push_back(std::move(file));
      }
    }
    for (const SuiteFile& file : files) {
      if (is_users_own(file.name)) {
        throw InputError(path_of(file.name).string() +
                         ": error: testgen writes over its own files only, and never over the model");
      }
    }
    make_folder(folder_);
    const std::vector<std::string> paths = write_files(folder_, files);
    remove_leftovers(suite);
    fmt::print("{}", json_ ? suite_json(suite, tests, paths) : suite_text(suite, folder_));
    const auto is_open_purpose = [](const GoalResult& result) {
      return result.goal.kind == "purpose" && result.state == GoalResult::State::open;
    };
    return suite.interrupted || std::ranges::any_of(suite.goals, is_open_purpose) ? ExitStatus::unknown
                                                                                  : ExitStatus::done;
  }

 private:
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const {
    return shortened(std::filesystem::path(folder_) / name);
  }

  void require_folder() const {
    std::error_code error;
    std::filesystem::path nearest = std::filesystem::absolute(folder_);
    while (!std::filesystem::exists(nearest, error) && nearest.has_relative_path())
      nearest = nearest.parent_path();
    if (!std::filesystem::is_directory(nearest, error))
      throw InputError(nearest.string() + ": error: this is no folder");
    if (access(nearest.c_str(), W_OK) != 0)
      throw InputError(fmt::format("{}: error: cannot write: {}", folder_, std::strerror(errno)));
  }

  /// A tester is a model too.
  [[nodiscard]] bool is_model(const std::filesystem::path& path) const {
    std::error_code absent;
    return std::filesystem::equivalent(path, request_.search.import.path, absent);
  }

  [[nodiscard]] bool is_users_own(const std::string& name) const {
    const std::filesystem::path path = path_of(name);
    return std::filesystem::exists(path) && (!is_generated(path) || is_model(path));
  }

  /// The tests of an earlier, larger suite, or its tester, would be taken for part of this one.
  void remove_leftovers(const Suite& suite) const {
    for (const char* name : {"tester.xlia", "tester.puml", "tester.json"}) {
      if (suite.test_of_purpose() == nullptr && !is_users_own(name)) std::filesystem::remove(path_of(name));
    }
    for (const char* extension : {".log", ".json", ".jsonl", ".puml"}) {
      for (std::size_t i = suite.tests.size(); is_generated(path_of(test_name(i) + extension)); ++i) {
        std::filesystem::remove(path_of(test_name(i) + extension));
      }
    }
  }

  [[nodiscard]] std::vector<SuiteFile> tester_files(const Suite& suite) const {
    TesterOptions options;
    for (const std::string& name : uncontrollable_)
      options.uncontrollable.merge(inputs_named(suite.interface, name));
    const Test* test = suite.test_of_purpose();
    if (test == nullptr) return {};
    TesterTexts texts = tester_texts(suite, *test, options);
    return {{"tester.xlia", std::move(texts.xlia)},
            {"tester.puml", std::move(texts.plantuml)},
            {"tester.json", std::move(texts.json)}};
  }

  SuiteRequest request_;
  Resources resources_;
  std::string folder_;
  std::vector<std::string> formats_;
  std::vector<std::string> uncontrollable_;
  bool json_ = false;
};

}  // namespace

NamedCommand testgen_command() {
  return {"testgen", "Write a suite of timed tests that covers a model", std::make_unique<Testgen>()};
}

}  // namespace trawl
