// The one way that Kerf speaks: whole lines on stderr.
#pragma once

namespace kerf {

// Writes "kerf: ", the message and a newline at once, without locks or allocation.
[[gnu::format(printf, 1, 2)]] void report(const char* format, ...);

}  // namespace kerf
