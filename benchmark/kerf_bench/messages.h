// What passes between the tool and the process that holds a library.
#pragma once

#include <climits>

#include "data.h"

namespace kerf::bench {

// The tool runs itself as: kerf-bench --serve SOCKET MEMORY LIBRARY, with descriptors by number.
constexpr char kServe[] = "--serve";
int serve(int socket, int memory, const char* path);

struct Greeting {
  char error[512];      // If the library cannot be used.
  char file[PATH_MAX];  // Where its code is, whichever link or wrapper led there.
  char vendor[16], version[256];
};

struct Request {
  char call[512];
  Index misalignment;
  Purpose purpose;
  Index warm_up_calls, timed_calls;
};

struct Reply {
  bool is_found;
  double seconds;
};

}  // namespace kerf::bench
