#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace trawl {

/// How an option is written and explained: {"--depth", "N", "Expand no node ..."}.
struct OptionName {
  /// "--name" or "-n"; a name without a dash is a positional argument.
  std::string name;
  std::string placeholder;
  std::string help;
};

/// Where a command declares its options. It keeps the parsing library out of the commands' own files.
class Options {
 public:
  /// Takes the text of one value. Throws InputError with the cause alone.
  using Reader = std::function<void(const std::string&)>;
  enum class Times : std::uint8_t { optional, required, any };

  virtual ~Options() = default;

  /// The heading in `--help` of the options that follow.
  virtual void group(const std::string& title) = 0;
  /// If the flag is given, `target` becomes `value`.
  virtual void flag(const std::string& name, const std::string& help, bool& target, bool value) = 0;
  virtual void add(const OptionName& name, Times times, Reader reader) = 0;

  void flag(const std::string& name, const std::string& help, bool& target) {
    flag(name, help, target, true);
  }
  void text(const OptionName& name, std::string& target, Times times = Times::optional);
  void texts(const OptionName& name, std::vector<std::string>& target);
  /// The placeholder lists the choices: "bfs|dfs".
  void choice(const OptionName& name, std::string& target);

  template <class Number>
  void count(const OptionName& name, Number& target, std::uint64_t least, std::uint64_t most);
};

/// These throw InputError with the cause alone.
std::uint64_t parse_count(const std::string& text, std::uint64_t least, std::uint64_t most);
/// "512M", "1.5G": in bytes, with units that are powers of 1024.
std::uint64_t parse_size(const std::string& text);
/// "90s", "8h", "1h30m": in seconds, which is also what a bare number means.
double parse_duration(const std::string& text);

template <class Number>
void Options::count(const OptionName& name, Number& target, std::uint64_t least, std::uint64_t most) {
  add(name, Times::optional, [&target, least, most](const std::string& text) {
    target = static_cast<Number>(parse_count(text, least, most));
  });
}

}  // namespace trawl
