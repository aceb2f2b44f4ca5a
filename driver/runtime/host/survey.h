// What Kerf has found among the process's libraries, kept up to date as more are opened.
//
// To learn that none has come takes no lock. Only then are the libraries walked again, and in a way
// that cannot hang the caller.
#pragma once

#include <optional>

#include "driver/runtime/host/library.h"
#include "driver/runtime/host/published.h"

namespace kerf {

// Where Kerf stands among the libraries.
struct Standing {
  std::string_view own_name;  // Of the file that it was loaded from; empty within a program.
  bool is_global;             // It was linked, preloaded, or opened for all later libraries to use.
  bool is_passed;             // The library at hand comes after it, so Kerf's names hide its own.
  bool loader_is_passed;      // If not, the program started with the library at hand.
};

// Returns whether it has kept an address within the library, which it may do eight times. That
// library then stays loaded for good, or another thread could unload it in the middle of a call.
using NoteLibrary = bool(void* findings, const Library& library, const Standing& standing);

// Notes each library but Kerf, in the order of loading. Returns a token for the last; or nothing,
// if the findings cannot be used.
std::optional<const void*> walk_libraries(NoteLibrary* note, void* findings, bool at_load);

// The loader tells no one, without its lock, that a library was opened with RTLD_GLOBAL.
void note_opened_globally();

bool has_a_newcomer(const void* last);

// Runs one walk at a time. False if it has not been done.
bool walk_without_hanging(void (*walk)());

// The one that holds this address, which must stay loaded meanwhile.
std::optional<Library> library_at(const void* address);

// Findings has a member like NoteLibrary, and its default value means that nothing was found.
template <class Findings>
class Survey {
 public:
  static Findings findings() {
    Snapshot now;
    if (published_.read(now) && !has_a_newcomer(now.last)) return now.findings;
    // A read also fails while a later walk is publishing, and another walk waits for that one.
    for (int attempt = 0; attempt < 3; ++attempt) {
      const bool walked = walk_without_hanging([] { take(false); });
      if (published_.read(now)) return now.findings;
      if (!walked) break;
    }
    return {};
  }

  // For a constructor to call: while Kerf is being loaded, no other library can be.
  static void take_at_load() { take(true); }

 private:
  struct Snapshot {
    Findings findings;
    const void* last = nullptr;
  };

  static void take(bool at_load) {
    Findings fresh;
    const auto note = [](void* findings, const Library& library, const Standing& standing) {
      return static_cast<Findings*>(findings)->note(library, standing);
    };
    if (const auto last = walk_libraries(note, &fresh, at_load)) published_.write({fresh, *last});
  }

  static inline constinit Published<Snapshot> published_;
};

}  // namespace kerf
