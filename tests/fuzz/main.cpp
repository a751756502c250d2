// The entry points of libFuzzer. TRAWL_FUZZ_TARGET names the target.
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "common/errors.hpp"
#include "tests/fuzz/targets.hpp"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t max_size);

namespace trawl::fuzz {
namespace {

// An array at the limit takes over ten under the sanitizers.
constexpr int most_seconds = 30;
/// An input that takes longer is not mutated further: the time is better spent on quick ones.
constexpr std::clock_t quick = CLOCKS_PER_SEC / 10;

struct Target {
  std::string_view name;
  void (*run)(std::string_view, const ScratchFolder&);
  /// If there are any, the input is a bundle of text whose first name has one of them.
  std::vector<std::string> extensions;
};

Target target_named(std::string_view name) {
  const Target targets[] = {
      {"promela", fuzz_model, {".pml"}},
      {"xlia", fuzz_model, {".xlia"}},
      {"scxml", fuzz_model, {".scxml"}},
      {"uml", fuzz_model, {".uml", ".xmi"}},
      {"rhapsody", fuzz_model, {".rpy", ".sbs", ".cls"}},
      {"plantuml", fuzz_model, {".puml"}},
      {"lsc", fuzz_model, {".lsc"}},
      {"protocol", fuzz_model, {".bp", ".beg", ".toml", ".fractal"}},
      {"harness", fuzz_harness, {".prx", ".lut", ".json"}},
      {"settings", fuzz_settings, {".sew", ".toml"}},
      {"log", fuzz_log, {".log", ".csv", ".jsonl"}},
      {"trace", fuzz_trace, {}},
      {"store", fuzz_store, {}},
  };
  for (const Target& target : targets) {
    if (target.name == name) return target;
  }
  std::fputs("Set TRAWL_FUZZ_TARGET to a target that docs/building.md lists.\n", stderr);
  std::exit(2);
}

bool fits(const Target& target, std::string_view input) {
  if (target.extensions.empty()) return true;
  const std::string extension =
      std::filesystem::path(input.substr(0, input.find_first_of("\n\f"))).extension();
  // Neither a source file nor an argument can hold a NUL.
  return std::ranges::count(target.extensions, extension) > 0 && input.find('\0') == std::string_view::npos;
}

/// libFuzzer's own limit is on wall time, which says little on a busy machine.
void allow_cpu_seconds(int seconds) {
  const itimerval timer{.it_interval = {}, .it_value = {seconds, 0}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void report_hang(int /*signal*/) {
  constexpr std::string_view message = "ERROR: this input takes too long\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  std::abort();
}

int run(std::string_view input) {
  static const Target target = [] {
    const char* const name = std::getenv("TRAWL_FUZZ_TARGET");
    std::signal(SIGPROF, report_hang);
    return target_named(name == nullptr ? "" : name);
  }();
  static const ScratchFolder scratch;
  if (!fits(target, input)) return -1;
  const std::clock_t start = std::clock();
  allow_cpu_seconds(most_seconds);
  try {
    target.run(input, scratch);
  } catch (const InputError&) {
    // A right answer.
  }
  allow_cpu_seconds(0);
  return std::clock() - start < quick ? 0 : -1;
}

}  // namespace

Bundle::Bundle(std::string_view input) {
  for (std::size_t begin = 0, end = 0; begin <= input.size(); begin = end + 1) {
    end = std::min(input.find('\f', begin), input.size());
    const std::string_view part = input.substr(begin, end - begin);
    const std::string_view name = part.substr(0, part.find('\n'));
    parts_.push_back({std::string(name), std::string(part.substr(std::min(name.size() + 1, part.size())))});
  }
}

std::vector<std::string> Bundle::values(std::string_view option) const {
  std::vector<std::string> texts;
  for (const SourceFile& part : parts_) {
    if (part.path == option) texts.push_back(part.text);
  }
  return texts;
}

std::string Bundle::value(std::string_view option, const std::string& otherwise) const {
  const std::vector<std::string> texts = values(option);
  return texts.empty() ? otherwise : texts.back();
}

Sources Bundle::sealed() const {
  Sources sources;
  sources.seal();
  for (const SourceFile& part : parts_) {
    if (!part.path.starts_with('-') && !sources.open(part.path)) sources.add(part.path, part.text);
  }
  return sources;
}

}  // namespace trawl::fuzz

extern "C" {

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) { return trawl::fuzz::run({data, size}); }

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t max_size, unsigned seed) {
  const std::string_view input(data, size);
  if (seed % 3 == 0 || input.find('\0') != std::string_view::npos)
    return LLVMFuzzerMutate(data, size, max_size);
  return trawl::fuzz::mutated(input, input, seed).copy(data, max_size);
}

std::size_t LLVMFuzzerCustomCrossOver(const char* data, std::size_t size, const char* donor,
                                      std::size_t donor_size, char* out, std::size_t max_size,
                                      unsigned seed) {
  return trawl::fuzz::mutated({data, size}, {donor, donor_size}, seed).copy(out, max_size);
}

const char* __asan_default_options() { return "handle_abort=1:quarantine_size_mb=32:malloc_context_size=3"; }
const char* __ubsan_default_options() { return "print_stacktrace=1"; }
}
