#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "coordinator/cli/command.hpp"

namespace trawl {
namespace {

/// What one command declares.
struct Declared final : Options {
  explicit Declared(const NamedCommand& entry) { entry.command->declare(*this); }

  void group(const std::string& /*title*/) override {}
  void flag(const std::string& name, const std::string& help, bool& /*target*/, bool /*value*/) override {
    options.push_back({name, "", help});
  }
  void add(const OptionName& name, Times times, Reader /*reader*/) override {
    options.push_back(name);
    if (name.name.starts_with('-')) return;
    const std::string word = times == Times::any ? name.name + "..." : name.name;
    arguments += times == Times::required ? " " + word : " [" + word + "]";
  }

  std::vector<OptionName> options;
  std::string arguments;
};

std::string roff(const std::string& text) {
  std::string escaped = "\\&";
  for (const char character : text) {
    escaped += character == '\\' ? "\\e" : character == '-' ? "\\-" : std::string(1, character);
  }
  return escaped;
}

void print_manual_page() {
  fmt::print(R"(.TH TRAWL 1 "" "trawl {}"
.SH NAME
trawl \- model checker and symbolic explorer
.SH SYNOPSIS
.B trawl
COMMAND [ARGUMENT...] [OPTION...]
.SH DESCRIPTION
trawl checks and explores models of concurrent systems, on all cores of a machine or a cluster.
It stores each run, so that it resumes after a crash.
.SH COMMANDS
)",
             TRAWL_VERSION);
  for (const NamedCommand& entry : all_commands()) {
    const Declared declared(entry);
    fmt::print(".SS trawl {}\n{}.\n", roff(entry.name + declared.arguments), roff(entry.summary));
    for (const auto& [name, placeholder, help] : declared.options)
      fmt::print(".TP\n\\fB{}\\fR {}\n{}.\n", roff(name), roff(placeholder), roff(help));
  }
  fmt::print(R"(.SH EXIT STATUS
0 holds or done, 1 violated, 2 bad input or usage, 3 unknown, 4 failure.
.SH FILES
.TP
.I .trawl/
The default store of runs.
.SH SEE ALSO
The manual is in
.IR share/doc/trawl ,
and examples are in
.IR share/trawl/configs ,
both under the prefix at which trawl is installed.
)");
}

/// Where it offers no word, bash falls back on file names.
void print_bash_completion() {
  std::vector<std::string> commands;
  std::string cases;
  for (const NamedCommand& entry : all_commands()) {
    commands.push_back(entry.name);
    std::string flags = "--help";
    for (auto& [name, placeholder, help] : Declared(entry).options) {
      if (!name.starts_with('-')) continue;
      std::ranges::replace(name, ',', ' ');
      flags += ' ' + name;
      if (placeholder.find('|') == std::string::npos) continue;
      std::ranges::replace(placeholder, '|', ' ');
      cases += fmt::format("    '{} {} '*) words='{}' ;;\n", entry.name, name, placeholder);
    }
    cases += fmt::format("    '{} '*' -'*) words='{}' ;;\n", entry.name, flags);
  }
  fmt::print(R"(_trawl() {{
  local words=
  case "${{COMP_WORDS[1]}} $3 $2" in
{}  esac
  if ((COMP_CWORD == 1)); then words='{} --help --version'; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _trawl trawl
)",
             cases, fmt::join(commands, " "));
}

class Reference final : public Command {
 public:
  void declare(Options& options) override {
    options.text({"FORMAT", "", "man: the manual page; bash: completion for that shell"}, format_,
                 Options::Times::required);
  }

  ExitStatus run() override {
    if (format_ == "man") {
      print_manual_page();
    } else if (format_ == "bash") {
      print_bash_completion();
    } else {
      throw InputError("trawl: error: write `trawl reference man` or `trawl reference bash`");
    }
    return ExitStatus::done;
  }

 private:
  std::string format_;
};

}  // namespace

NamedCommand reference_command() {
  return {"reference", "Print the manual page, or completion for bash", std::make_unique<Reference>()};
}

}  // namespace trawl
