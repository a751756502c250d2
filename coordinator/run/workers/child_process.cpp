#include "coordinator/run/workers/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "common/errors.hpp"

namespace trawl {
namespace {

using namespace std::chrono_literals;

[[noreturn]] void fail_to_start(const CommandLine& command) {
  throw Failure("cannot start " + command.arguments.front() + ": " + std::strerror(errno));
}

std::vector<const char*> argument_pointers(const CommandLine& command) {
  std::vector<const char*> pointers;
  pointers.reserve(command.arguments.size() + 1);
  for (const std::string& argument : command.arguments) pointers.push_back(argument.c_str());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<const char*> environment_pointers(const CommandLine& command) {
  std::vector<const char*> pointers;
  for (char** entry = environ; *entry != nullptr; ++entry) pointers.push_back(*entry);
  for (const std::string& entry : command.default_environment) {
    if (std::getenv(entry.substr(0, entry.find('=')).c_str()) == nullptr) pointers.push_back(entry.c_str());
  }
  pointers.push_back(nullptr);
  return pointers;
}

/// Runs between fork and exec, where nothing may allocate: another thread may have held the heap's lock.
[[noreturn]] void become(const char* const* arguments, const char* const* environment, int output,
                         pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(127);
  setpgid(0, 0);
  sigset_t no_signals;
  sigemptyset(&no_signals);
  sigprocmask(SIG_SETMASK, &no_signals, nullptr);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  execvpe(arguments[0], const_cast<char* const*>(arguments), const_cast<char* const*>(environment));
  const char* cause = std::strerror(errno);  // In the C locale, it only looks into a table.
  for (const char* part : {"cannot run ", arguments[0], ": ", cause, "\n"}) {
    if (write(STDERR_FILENO, part, std::strlen(part)) < 0) break;
  }
  _exit(127);
}

}  // namespace

ChildProcess::ChildProcess(const CommandLine& command) {
  const auto arguments = argument_pointers(command);
  const auto environment = environment_pointers(command);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail_to_start(command);
  output_ = Descriptor(ends[0]);
  const Descriptor childs_end(ends[1]);
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) fail_to_start(command);
  if (id_ == 0) become(arguments.data(), environment.data(), childs_end.number(), parent);
}

ChildProcess::~ChildProcess() {
  if (status()) return;
  kill(id_, SIGTERM);
  kill(id_, SIGCONT);
  if (ends_within(3s)) return;
  kill(id_, SIGKILL);
  ends_within(10s);
}

std::vector<std::string> ChildProcess::read_lines(std::chrono::milliseconds most) {
  pollfd ready{output_.number(), POLLIN, 0};
  // Once its output has ended, the child is about to exit, and the caller should look again soon.
  if (poll(&ready, 1, static_cast<int>((output_ ? most : std::min(most, 1ms)).count())) <= 0) return {};
  char chunk[1 << 16];
  const ssize_t count = read(output_.number(), chunk, sizeof chunk);
  if (count == 0) output_ = Descriptor();
  std::vector<std::string> lines;
  for (ssize_t i = 0; i < count; ++i) {
    if (chunk[i] == '\n') {
      lines.push_back(std::exchange(unfinished_line_, {}));
    } else {
      unfinished_line_ += chunk[i];
    }
  }
  return lines;
}

std::optional<int> ChildProcess::status() {
  int status = 0;
  if (!status_ && waitpid(id_, &status, WNOHANG) != 0) status_ = status;
  return status_;
}

bool ChildProcess::ends_within(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!status() && std::chrono::steady_clock::now() < deadline) read_lines(10ms);
  return status().has_value();
}

}  // namespace trawl
