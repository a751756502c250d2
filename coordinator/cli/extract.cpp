#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "common/model/rewrite.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/output_file.hpp"
#include "coordinator/export/table_changes.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/export/xlia_export.hpp"
#include "coordinator/import/doubts.hpp"
#include "storage/files.hpp"
#include "worker/search/sample.hpp"

namespace trawl {
namespace {

namespace fs = std::filesystem;

/// The first line of a model that `extract` may replace.
constexpr std::string_view signature = "// Extracted from C by trawl.\n";
/// A program that needs more room after this many tries may grow for ever.
constexpr int most_growths = 8;

/// A check of the written model cannot know what the extraction left out.
std::string limits_of(const Model& model) {
  std::string text =
      model.agenda.caveat.empty() ? "" : "// Incomplete: " + one_line(model.agenda.caveat, 1000) + '\n';
  for (const auto& [doubt, reason] : doubts_of(model)) text += "// Bounded: " + one_line(reason) + '\n';
  return text;
}

/// In xLIA a run cannot go on after a failed assertion, as it does in Promela.
void lower_assertions(Model& model) {
  Builder build(model);
  rewrite(build, {.statement = [&](StmtId /*id*/, const Stmt& stmt) {
            return stmt.kind == StmtKind::check
                       ? build.branch(stmt.exprs[0], build.skip(), build.fault(stmt.site))
                       : none<StmtId>;
          }});
}

/// Returns why it cannot be written, if xLIA lacks something.
std::string write_model(Model& model, const std::string& path) {
  lower_assertions(model);
  std::string text;
  try {
    text = to_xlia(model);
  } catch (const InputError& error) {
    return error.what();
  }
  write_output(path, std::string(signature) + limits_of(model) + text);
  return "";
}

class Extract final : public Command {
 public:
  void declare(Options& options) override {
    declare_model(options, import_);
    options.group("Output");
    options.text({"-o,--output", "FILE", "Where the model goes (default: beside the source, as NAME.xlia)"},
                 output_);
    options.flag("--update", "Add the missing entries to the table, and comment out those that can go",
                 update_);
    declare_json(options, json_);
  }

  ExitStatus run() override {
    if (const std::string& language = language_for(import_).name; language != "c") {
      throw InputError(fmt::format("{}: error: extract reads C, and this is {}", import_.path, language));
    }
    const std::string model_path =
        output_.empty() ? fs::path(import_.path).replace_extension(".xlia").string() : output_;
    require_writable(model_path);
    if (output_.empty() &&
        !file_contents(model_path).value_or(std::string(signature)).starts_with(signature)) {
      throw InputError(model_path + ": error: trawl did not write this file; name another with --output");
    }
    Model model;
    const harness::Survey survey = extracted(model);
    for (const std::string& warning : model.warnings) fmt::print(stderr, "{}\n", warning);

    std::vector<std::string> written;
    const bool starts_table = !survey.has_table;
    if (starts_table || update_) written = update_tables(survey);
    const std::string lack = survey.is_closed
                                 ? write_model(model, model_path)
                                 : "nothing starts the program; name a driver or add a .prx file";
    lack.empty() ? written.push_back(model_path)
                 : fmt::print(stderr, "note: no model is written: {}\n", lack);
    if (json_) {
      Json json = changes_json(survey.to_add, survey.to_delete);
      json.update({{"command", "extract"}, {"written", written}});
      fmt::print("{}", json_text(json));
      return ExitStatus::done;
    }
    for (const std::string& path : written) fmt::print("wrote {}\n", path);
    const std::string changes = changes_text(survey.to_add, survey.to_delete);
    if (!starts_table) fmt::print("{}", changes.empty() ? "The table fits the source.\n" : changes);
    return ExitStatus::done;
  }

 private:
  /// A written model cannot grow, so it gets the room that short random runs need.
  harness::Survey extracted(Model& model) {
    for (int growths = 0;; ++growths) {
      model = {.name = fs::path(import_.path).stem(), .language = "c"};
      harness::Survey survey = harness::extract(import_, model);
      if (!survey.is_closed || growths == most_growths) return survey;
      const std::vector<std::uint32_t> keys = sample_outgrowth(model, false);
      if (keys.empty()) return survey;
      import_.outgrown.insert(import_.outgrown.end(), keys.begin(), keys.end());
    }
  }

  ImportOptions import_;
  std::string output_;
  bool update_ = false;
  bool json_ = false;
};

}  // namespace

NamedCommand extract_command() {
  return {"extract", "Write the model of a C program, and compare its lookup table with the source",
          std::make_unique<Extract>()};
}

}  // namespace trawl
