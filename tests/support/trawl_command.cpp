#include "tests/support/trawl_command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <system_error>

namespace trawl::testing {

nlohmann::json CommandResult::json() const {
  nlohmann::json parsed = nlohmann::json::parse(out, nullptr, false);
  if (parsed.is_discarded()) {
    throw std::runtime_error("no JSON, with exit status " + std::to_string(status) + ":\n" + out + err);
  }
  return parsed;
}

TrawlProcess::TrawlProcess(const ScratchFolder& folder, const std::vector<std::string>& arguments,
                           const std::string& input) {
  std::vector<std::string> words{TRAWL_BINARY};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, streams_.write("in", input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, streams_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 2, streams_.write("err", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, folder.path().c_str());
  const int error = posix_spawn(&process_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), TRAWL_BINARY);
}

TrawlProcess::~TrawlProcess() {
  if (process_ == 0) return;
  signal(SIGKILL);
  waitpid(process_, nullptr, 0);
}

void TrawlProcess::signal(int number) const {
  if (process_ != 0) kill(process_, number);
}

CommandResult TrawlProcess::wait() {
  int status = 0;
  waitpid(process_, &status, 0);
  process_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(streams_.path() / "out"), read_file(streams_.path() / "err")};
}

CommandResult run_trawl(const ScratchFolder& folder, const std::vector<std::string>& arguments,
                        const std::string& input) {
  return TrawlProcess(folder, arguments, input).wait();
}

}  // namespace trawl::testing
