#pragma once

// Clang and clang-tidy read this before the headers of Cap'n Proto 0.9, which count on a reversed comparison
// that Clang, unlike g++ 12, does not consider when an operator!= matches it.
namespace kj {
class StringPtr;
bool operator==(const char* left, const StringPtr& right);
}  // namespace kj
