// What Kerf has found among the process's libraries, kept up to date as they come and go.
//
// To learn that nothing has changed takes no lock. Only then are the libraries walked again, and in
// a way that cannot hang the caller.
#pragma once

#include "driver/runtime/host/library.h"
#include "driver/runtime/host/published.h"

namespace kerf {

// Where Kerf stands among the libraries.
struct Standing {
  std::string_view own_name;  // Of the file that it was loaded from; empty within a program.
  bool is_from_start;         // It was linked or preloaded, and not opened later.
  bool is_passed;             // The library at hand comes after it, so Kerf's names hide its own.
};

// The libraries that some findings point into, and the last that was seen.
class Sources {
 public:
  static constexpr int kMost = 8;

  // Calls note(findings, library, standing) for each library but Kerf, in the order of loading. It
  // returns whether it kept an address within that library, which it may do kMost times.
  void walk(bool (*note)(void*, const Library&, const Standing&), void* findings);

  bool are_loaded() const;
  bool have_a_newcomer() const;

 private:
  const void* kept_[kMost] = {};
  const void* last_ = nullptr;
  bool is_from_start_ = false;
};

// Runs one walk at a time. False if it has not been done.
bool walk_without_hanging(void (*walk)());

// Findings has a member like `note` above, and its default value means that nothing was found.
template <class Findings>
class Survey {
 public:
  static Findings findings() {
    Snapshot now;
    if (is_valid(now) && !now.sources.have_a_newcomer()) return now.findings;
    for (bool walked = walk_without_hanging(take); !is_valid(now);
         walked = walk_without_hanging(take))
      if (!walked) return {};
    return now.findings;
  }

  // For a constructor to call: while Kerf is being loaded, no other library can be.
  static void take() {
    Snapshot fresh;
    fresh.sources.walk(
        [](void* findings, const Library& library, const Standing& standing) {
          return static_cast<Findings*>(findings)->note(library, standing);
        },
        &fresh.findings);
    published_.write(fresh);
  }

 private:
  struct Snapshot {
    Findings findings;
    Sources sources;
  };

  static bool is_valid(Snapshot& now) { return published_.read(now) && now.sources.are_loaded(); }

  static inline constinit Published<Snapshot> published_;
};

}  // namespace kerf
