#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/source/sources.hpp"
#include "tests/support/scratch_folder.hpp"

namespace trawl::fuzz {

/// One input of the fuzzer: files, and values of options such as `--ltl`. Each part is its name, a line end
/// and its text, and a form feed stands between two parts. The first part is the one that the target is
/// about.
class Bundle {
 public:
  explicit Bundle(std::string_view input);

  [[nodiscard]] const std::string& name() const { return parts_[0].path; }
  [[nodiscard]] const std::string& text() const { return parts_[0].text; }

  [[nodiscard]] std::vector<std::string> values(std::string_view option) const;
  [[nodiscard]] std::string value(std::string_view option, const std::string& otherwise = "") const;

  /// Its files, and no way to the disk.
  [[nodiscard]] Sources sealed() const;

 private:
  std::vector<SourceFile> parts_;
};

using testing::ScratchFolder;

// A target may throw InputError. Anything else that it throws is a fault.

void fuzz_model(std::string_view input, const ScratchFolder& scratch);
void fuzz_harness(std::string_view input, const ScratchFolder& scratch);
void fuzz_trace(std::string_view input, const ScratchFolder& scratch);

void fuzz_settings(std::string_view input, const ScratchFolder& scratch);
void fuzz_log(std::string_view input, const ScratchFolder& scratch);
void fuzz_store(std::string_view input, const ScratchFolder& scratch);

/// One change to whole words or lines of `text`, which leaves it well-formed more often than one to its
/// bytes. What it adds comes from `donor`.
std::string mutated(std::string_view text, std::string_view donor, unsigned seed);

}  // namespace trawl::fuzz
