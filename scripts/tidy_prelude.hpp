#pragma once

// clang-tidy reads this before each source. The headers of Cap'n Proto 0.9 count on a reversed comparison
// that clang 16, unlike g++ 12, does not consider when an operator!= matches it.
namespace kj {
class StringPtr;
bool operator==(const char* left, const StringPtr& right);
}  // namespace kj
