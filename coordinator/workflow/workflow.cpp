#include "coordinator/workflow/workflow.hpp"

#include <fmt/core.h>

#include <array>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/export/exporters.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/stored_run.hpp"
#include "coordinator/testing/generation/leaves.hpp"
#include "coordinator/workflow/requests.hpp"
#include "coordinator/workflow/serialisers.hpp"

namespace trawl::workflow {
namespace {

using namespace testing;
using Path = std::filesystem::path;

enum class Task : std::uint8_t { coverage, selection, generator, offline, tree, traces, model_picture };

Task task_of(const Block& worker) {
  const std::string& key = worker.key();
  if (key == "coverage#transition") return Task::coverage;
  if (key == "coverage#behavior") return Task::selection;
  if (key == "path#guided#testcase#generator") return Task::generator;
  if (key == "test#offline") return Task::offline;
  if (key == "serializer#symbex#graphviz") return Task::tree;
  if (key.starts_with("serializer#symbex#trace#")) return Task::traces;
  if (key.starts_with("serializer#model#") || key.starts_with("serializer#statemachine#"))
    return Task::model_picture;
  worker.fail(fmt::format("the worker '{}' has no counterpart in trawl", one_line(key)));
}

/// Workflows that were written on Windows have backslashes, some of which were read as escapes.
Path path_in(const Block& block, std::string_view key, const std::string& otherwise) {
  std::string path;
  for (const char character : block.text(key, otherwise)) {
    const std::size_t escape = std::string_view("\\\n\t").find(character);
    path += escape == std::string::npos ? std::string(1, character) : std::array{"/", "/n", "/t"}[escape];
  }
  return path;
}

std::string identifier_in(const Block& block, std::string_view key, const std::string& otherwise) {
  std::string name = block.text(key, otherwise);
  const auto fits = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
  if (name.empty() || !std::ranges::all_of(name, fits))
    block.fail(key, "expected letters, digits and underscores");
  return name;
}

/// Takes a workflow's objective first, and then its serialisers, whatever their order in the file.
class Runner {
 public:
  Runner(const std::string& path, const Session& session, std::uint64_t seed)
      : session_(session), root_(Path(path).parent_path()) {
    workflow_ = parse_workflow(sources_, open_file(sources_, path));
    request_.seed = seed;
  }

  WorkflowReport run() {
    const Block workflow(sources_, &workflow_);
    const Block director = workflow.block("director");
    if (!director.exists()) workflow.fail("this workflow has no 'director'");
    for (const Block& block : workflow.blocks()) {
      if (block.key() == "director" && !block.is(director))
        block.fail("trawl runs one director in a workflow");
    }
    read_general_settings(workflow);
    locate_files(workflow.block("workspace"), director);
    for (const Block& worker : director.block("worker").blocks()) workers_.emplace(task_of(worker), worker);
    pursue_objective(director.block("supervisor"));
    for (const auto& [task, worker] : workers_) {
      if (task == Task::generator) write_tester(worker);
      if (task == Task::tree) write(worker, "file", "symbex_output.gv", tree_dot(tree()));
      if (task == Task::traces) write_traces(worker);
      if (task == Task::model_picture) write_model(worker);
    }
    report_.notes = unused_settings(sources_, workflow_);
    return std::move(report_);
  }

 private:
  void locate_files(const Block& workspace, const Block& director) {
    // A folder of the machine where the workflow was written is named as having no counterpart.
    const Path root = root_ / path_in(workspace, "root", ".");
    if (std::filesystem::is_directory(root)) {
      root_ = root;
    } else {
      workspace.find("root")->used = false;
    }
    output_ = root_ / path_in(workspace, "output", "output");
    const Block project = director.block("project");
    if (project.find("model") == nullptr) director.fail("this director has no 'project' with a 'model'");
    source_ = root_ / path_in(project, "source", ".");
    request_.import.path = shortened(source_ / path_in(project, "model", ""));
    request_.import.language = "xlia";
    if (!std::filesystem::exists(request_.import.path))
      project.fail("model", "there is no file " + request_.import.path);
  }

  void pursue_objective(const Block& supervisor) {
    const auto objectives = std::distance(workers_.begin(), workers_.upper_bound(Task::offline));
    if (objectives > 1)
      std::next(workers_.begin())
          ->second.fail("trawl runs one objective in a workflow, and this is a second");
    const Task task = objectives == 0 ? Task::tree : workers_.begin()->first;
    if (task == Task::coverage) read_transition_coverage(workers_.begin()->second, request_);
    if (task == Task::selection || task == Task::generator)
      return select(workers_.begin()->second, supervisor);
    if (task == Task::offline) return judge(workers_.begin()->second);
    read_supervisor(supervisor, request_);
    request_.reduce = "none";
    report_.exploration = start_run(request_, session_);
    report_.open = !report_.exploration->searches[0].did_as_asked;
  }

  void select(const Block& worker, const Block& supervisor) {
    for (const char* strategy : {"breadth#first#search", "weight#breadth#first#search"}) {
      supervisor.block("queue").agree("strategy", strategy);
    }
    supervisor.block("queue").agree("heuristic", "true");
    supervisor.block("redundancy").agree("loop#detection#trivial", "true");
    for (const char* key : {"step", "eval", "node", "width"}) supervisor.block("limit").agree(key, "-1");
    read_purpose(worker, request_);
    session_.watcher->begin("");
    const SuiteRequest request{.search = request_, .max_depth = height_of(supervisor.block("limit"))};
    report_.suite = generate_suite(request, session_.resources, *session_.watcher);
    report_.open = report_.suite->count(GoalResult::State::open) > 0;
  }

  void judge(const Block& worker) {
    VerdictRequest request{.import = request_.import};
    const Block files = worker.block("merged#trace");
    if (files.find("mergedtracefile") == nullptr)
      worker.fail("this worker has no 'merged_trace' with a 'mergedTraceFile'");
    const Path log = path_in(files, "mergedtracefile", "");
    request.logs = {shortened((std::filesystem::exists(root_ / log) ? root_ : source_) / log)};
    const Interface interface = interface_of(import_model(request_.import));
    for (const Setting* entry : worker.block("observable").values()) {
      entry->used = true;
      if (!is_wildcard(entry->value)) request.observed.push_back(dotted(entry->value));
      for (const Port& port : interface.ports) {
        const bool is_other_way =
            entry->key.starts_with(port.direction == Direction::input ? "output" : "input");
        if (is_wildcard(entry->value) && !is_other_way) request.observed.push_back(port.name);
      }
    }
    // A recorded input is judged alike, whoever sent it.
    for (const Setting* entry : worker.block("controllable").values()) entry->used = true;
    read_solver(worker.block("property"));
    worker.block("property").agree("format", "basic#xlia");
    report_.verdicts = judge_logs(request, session_.resources.placement);
  }

  [[nodiscard]] StoredRun explored() const {
    return StoredRun::open(report_.exploration->store, report_.exploration->name);
  }

  const Suite& suite(const Block& worker) {
    if (report_.suite) return *report_.suite;
    if (!report_.exploration) worker.fail("an offline verdict leaves no paths to write");
    const auto coverage = workers_.find(Task::coverage);
    if (coverage != workers_.end() && coverage->second.block("property").truth("slice", true)) {
      SuiteRequest request{.minimal = true};
      request.search.import = request_.import;
      request.search.seed = request_.seed;
      request.search.coverage_scope = request_.coverage_scope;
      return report_.suite.emplace(generate_suite(request, session_.resources, *session_.watcher));
    }
    return report_.suite.emplace(suite_of_leaves(explored(), *session_.watcher));
  }

  RunTree tree() {
    if (!report_.exploration) return tree_of_tests(suite(workers_.find(Task::tree)->second));
    RunTree tree = tree_of(explored(), max_tree_nodes);
    for (const std::string& note : tree.notes) session_.watcher->tell("note: " + note);
    return tree;
  }

  void write(const Block& worker, const std::vector<SuiteFile>& files) {
    const Path folder = output_ / path_in(worker.block("vfs"), "folder", ".");
    for (const SuiteFile& file : files) {
      std::error_code absent;
      if (std::filesystem::equivalent(shortened(folder / file.name), request_.import.path, absent)) {
        worker.fail("this worker would write over the model");
      }
    }
    std::ranges::copy(write_files(folder, files), std::back_inserter(report_.outputs));
  }

  void write(const Block& worker, std::string_view key, const std::string& otherwise, std::string text) {
    write(worker, {{path_in(worker.block("vfs"), key, otherwise), std::move(text)}});
  }

  void write_tester(const Block& worker) {
    const Suite& made = *report_.suite;
    const Block properties = worker.block("property");
    TesterOptions options;
    options.clock = identifier_in(properties, "clock#var#name", options.clock);
    options.timeout = identifier_in(properties, "timeout#var#name", options.timeout);
    properties.agree("enable#guard#simplification", "true");
    properties.agree("enable#global#verdict#state", "true");
    for (const Setting* entry : worker.block("uncontrollable").values()) {
      entry->used = true;
      options.uncontrollable.merge(inputs_named(made.interface, dotted(entry->value)));
    }
    const Test* test = made.test_of_purpose();
    report_.open = test == nullptr;
    if (test == nullptr) return;
    if (test->steps.size() > request_.route.waypoints.size() + 1) {
      session_.watcher->tell(
          "note: the tester's path has further steps between the transitions of its purpose");
    }
    TesterTexts texts = tester_texts(made, *test, options);
    write(worker, "file#tc", "testcase.xlia", std::move(texts.xlia));
    write(worker, "file#tc#puml", "testcase.puml", std::move(texts.plantuml));
    write(worker, "file#tc#json", "testcase.json", std::move(texts.json));
  }

  void write_traces(const Block& worker) {
    const Suite& made = suite(worker);
    const Block properties = worker.block("property");
    read_solver(properties);
    properties.agree("numerizer", "solver");
    for (const char* key : {"print#initial#values", "print#lifelines"}) properties.agree(key, "false");
    const std::string format =
        folded(properties.text("format", worker.key().substr(worker.key().rfind('#') + 1)));
    if (format.starts_with("basic"))
      return write(worker, "file", "testcases.txt", basic_traces(worker, made));
    if (format.starts_with("ttcn")) return write(worker, ttcn_files(made));
    if (!format.starts_with("sequence"))
      properties.fail("format", "expected BASIC, SEQUENCE_DIAGRAM or TTCN#TITAN");
    std::string diagrams;
    for (std::size_t i = 0; i < made.tests.size(); ++i) diagrams += test_plantuml(made, i);
    write(worker, "file", "testcases.puml", std::move(diagrams));
  }

  void write_model(const Block& worker) {
    const Model model = import_model(request_.import);
    const bool statements = worker.block("transition").truth("statement", true);
    worker.block("statemachine").agree("transition", "true");
    if (worker.key().ends_with("graphviz"))
      return write(worker, "file", "model.gv", model_dot(model, statements));
    write(worker, "file", "model.puml", model_plantuml(model, statements));
  }

  const Session& session_;
  Sources sources_;
  Setting workflow_;
  Path root_;
  Path source_;
  Path output_;
  Request request_{.command = "explore"};
  std::multimap<Task, Block> workers_;
  WorkflowReport report_;
};

}  // namespace

WorkflowReport run_workflow(const std::string& path, const Session& session, std::uint64_t seed) {
  return Runner(path, session, seed).run();
}

}  // namespace trawl::workflow
