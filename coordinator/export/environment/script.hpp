#pragma once

#include "coordinator/export/environment/environments.hpp"

namespace trawl::protocol {

/// An environment as a structured program with threads, which each target language spells in its own way.
struct Script {
  enum class Kind : std::uint8_t {
    emit,
    await,
    call,  ///< Emits the request `action`, and awaits its response with nothing in between.
    sequence,
    choice,
    loop,  ///< A choice between its one part, after which it starts again, and the end.
    fork,  ///< Runs its parts as threads, and waits for them all.
  };
  Kind kind = Kind::sequence;
  Action action;
  std::vector<Script> parts;
  /// Where the component decides: for each way, the events that announce it. Empty where the driver does.
  std::vector<Actions> signs;
  /// The protocol may also end here, so the component need not give any sign.
  bool may_end = false;
};

/// Throws InputError if the next event does not tell which way the component has taken.
Script script_of(const Driver& driver);

/// Indented lines of a program.
class Listing {
 public:
  void line(std::string_view text);
  void open(std::string_view text);
  void close() { --depth_; }
  void close(std::string_view text);
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace trawl::protocol
