#include "coordinator/cli/command_line.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "common/errors.hpp"
#include "coordinator/cli/command.hpp"

namespace trawl {
namespace {

class ParserOptions final : public Options {
 public:
  explicit ParserOptions(CLI::App& parser) : parser_(&parser) {}

  void group(const std::string& title) override { group_ = title; }

  void flag(const std::string& name, const std::string& help, bool& target, bool value) override {
    const auto set = [&target, value] { target = value; };
    parser_->add_flag_callback(name, set, help)->group(group_);
  }

  void add(const OptionName& name, Times times, Reader reader) override {
    const CLI::callback_t read_all = [name = name.name, reader = std::move(reader)](const auto& texts) {
      try {
        for (const std::string& text : texts) reader(text);
      } catch (const InputError& error) {
        throw InputError(fmt::format("trawl: error: {}: {}", name, error.what()));
      }
      return true;
    };
    using Policy = CLI::MultiOptionPolicy;
    parser_->add_option(name.name, read_all, name.help)
        ->type_name(name.placeholder)
        ->expected(times == Times::any && !name.name.starts_with('-') ? -1 : 1)
        ->required(times == Times::required)
        ->multi_option_policy(times == Times::any ? Policy::TakeAll : Policy::TakeLast)
        ->group(group_);
  }

 private:
  CLI::App* parser_;
  std::string group_ = "Options";
};

[[noreturn]] void refuse_usage(const CLI::App& parser, const std::string& cause) {
  const auto chosen = parser.get_subcommands();
  const std::string command = chosen.empty() ? "" : chosen[0]->get_name() + " ";
  throw InputError(fmt::format("trawl: error: {}\nSee 'trawl {}--help'.", cause, command));
}

ExitStatus parse_and_run(int argc, char** argv) {
  CLI::App parser("trawl checks and explores models of concurrent systems.", "trawl");
  parser.get_formatter()->column_width(32);
  parser.set_version_flag("--version", "trawl " TRAWL_VERSION);
  parser.require_subcommand(0, 1);
  parser.footer("Exit status: 0 holds or done, 1 violated, 2 bad input or usage, 3 unknown, 4 failure.");
  const std::vector<NamedCommand> commands = all_commands();
  for (const NamedCommand& entry : commands) {
    ParserOptions options(*parser.add_subcommand(entry.name, entry.summary)->group("Commands"));
    entry.command->declare(options);
  }
  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success& request) {
    parser.exit(request);
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    const bool no_command = parser.get_subcommands().empty() && argc > 1;
    refuse_usage(parser, no_command ? fmt::format("'{}' is not a command", argv[1]) : error.what());
  }
  for (const NamedCommand& entry : commands) {
    if (parser.got_subcommand(entry.name)) return entry.command->run();
  }
  throw InputError(parser.help());
}

ExitStatus run_and_report(int argc, char** argv) {
  try {
    const ExitStatus status = parse_and_run(argc, argv);
    if (std::fflush(stdout) == 0) return status;
    fmt::print(stderr, "trawl: cannot write the output: {}\n", std::strerror(errno));
  } catch (const InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return ExitStatus::bad_input;
  } catch (const std::bad_alloc&) {
    std::fputs("trawl: out of memory\n", stderr);
  } catch (const std::exception& error) {
    fmt::print(stderr, "trawl: {}\n", error.what());
  }
  return ExitStatus::failed;
}

}  // namespace

int run_command_line(int argc, char** argv) { return static_cast<int>(run_and_report(argc, argv)); }

}  // namespace trawl
