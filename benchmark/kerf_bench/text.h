// Strings. Whatever the user must put right is thrown as a std::runtime_error.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kerf::bench {

[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);
[[noreturn]] void fail(const std::string& message);
[[noreturn]] void fail_with_errno(const std::string& what);

std::string in_capitals(std::string_view text);

// The pieces between any of the separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t");

// Nothing, unless the whole text is a number.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace kerf::bench
