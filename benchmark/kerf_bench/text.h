// Strings and files. Whatever the user must put right is thrown as a std::runtime_error.
#pragma once

#include <charconv>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kerf::bench {

[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);
[[noreturn]] void fail(const std::string& message);
[[noreturn]] void fail_with_errno(const std::string& what);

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

// Absolute and without symbolic links; or as it is, if there is no such folder.
std::string real_path(const std::string& path);
std::string folder_of(const std::string& path);
// Whether it is a pipe or a device.
bool is_stream(const std::string& path);

// Reads a file, or standard input for "-".
void for_each_line(const std::string& path, const std::function<void(std::string&)>& take);

// Fails now if write_whole would fail for want of a folder or of permission.
void require_writable(const std::string& path);
// Leaves the old file or the new one, never a part.
void write_whole(const std::string& path, const std::string& contents);

}  // namespace kerf::bench
