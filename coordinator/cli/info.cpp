#include <fmt/core.h>

#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/export/model_summary.hpp"

namespace trawl {
namespace {

class Info final : public Command {
 public:
  void declare(Options& options) override {
    declare_model(options, import_);
    options.group("Output");
    declare_json(options, json_);
  }

  ExitStatus run() override {
    const Model model = import_model(import_);
    for (const std::string& warning : model.warnings) fmt::print(stderr, "{}\n", warning);
    const ModelSummary summary = summarise(model);
    fmt::print("{}", json_ ? summary_json(summary) : summary_text(summary));
    return ExitStatus::done;
  }

 private:
  ImportOptions import_;
  bool json_ = false;
};

}  // namespace

NamedCommand info_command() {
  return {"info", "Parse and type-check a model, and summarise it", std::make_unique<Info>()};
}

}  // namespace trawl
