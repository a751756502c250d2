#pragma once

#include <span>

#include "common/node/word_buffer.hpp"
#include "common/search/job.hpp"

namespace trawl {

/// Cap'n Proto messages, as sent and as stored. Decoding throws Failure if the words are not one.
WordBuffer encode(const Job& job);
WordBuffer encode(const Checkpoint& checkpoint);
WordBuffer encode(const Progress& progress);
WordBuffer encode(const Start& start);

Job decode_job(std::span<const Word> words);
Checkpoint decode_checkpoint(std::span<const Word> words);
Progress decode_progress(std::span<const Word> words);
Start decode_start(std::span<const Word> words);

}  // namespace trawl
