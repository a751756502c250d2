#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "tests/support/scratch_folder.hpp"

namespace trawl::testing {

struct CommandResult {
  /// 128 plus the signal, if one ended it.
  int status = 0;
  std::string out;
  std::string err;

  /// Standard output as JSON; include <nlohmann/json.hpp> to use it. Throws, quoting both outputs, if not.
  [[nodiscard]] nlohmann::json json() const;
};

/// The real binary, running in `folder`.
class TrawlProcess {
 public:
  TrawlProcess(const ScratchFolder& folder, const std::vector<std::string>& arguments,
               const std::string& input = "");
  ~TrawlProcess();
  TrawlProcess(const TrawlProcess&) = delete;
  TrawlProcess& operator=(const TrawlProcess&) = delete;

  void signal(int number) const;
  CommandResult wait();

 private:
  ScratchFolder streams_;
  int process_ = 0;
};

/// Runs the real binary in `folder` to its end, with `input` on its standard input.
CommandResult run_trawl(const ScratchFolder& folder, const std::vector<std::string>& arguments,
                        const std::string& input = "");

}  // namespace trawl::testing
