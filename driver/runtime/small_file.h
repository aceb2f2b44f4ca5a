// Reads the start of a file in /sys or /proc, with no allocation.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cctype>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "kernel/index.h"

namespace kerf {

template <int kRoom>
class SmallFile {
 public:
  // A file that cannot be read is empty.
  [[gnu::format(printf, 2, 3)]] explicit SmallFile(const char* path_format, ...) {
    char path[1024];
    va_list arguments;
    va_start(arguments, path_format);
    std::vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    length_ = max(0, read(file, text_, kRoom - 1));
    close(file);
  }

  bool empty() const { return length_ == 0; }
  char* text() { return text_; }
  Index number() const { return std::strtol(text_, nullptr, 10); }

  Index last_number() const {
    Index at = length_;
    while (at > 0 && std::isdigit(text_[at - 1]) == 0) --at;
    while (at > 0 && std::isdigit(text_[at - 1]) != 0) --at;
    return std::strtol(text_ + at, nullptr, 10);
  }

 private:
  char text_[kRoom] = {};
  Index length_ = 0;
};

}  // namespace kerf
