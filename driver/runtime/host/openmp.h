// An OpenMP runtime that the host has loaded: GNU's, LLVM's or Intel's.
#pragma once

#include "driver/runtime/host/library.h"
#include "driver/runtime/machine/cpu_set.h"

namespace kerf {

class OpenMp {
 public:
  OpenMp() = default;
  explicit OpenMp(const Library& library);
  // The one inside a static program. It has no team to offer.
  static OpenMp linked_statically();

  bool exists() const { return max_threads_ != nullptr; }

  // What the calling thread's next region would get, or 0 if the runtime has not started.
  int max_threads() const;

  // The CPUs of all its places, if `cpus` is the first of them. The runtime has then narrowed the
  // main thread's affinity to that.
  void undo_binding(CpuSet& cpus) const;

  // The size of the team that the calling thread has left idle, itself included; or 0. Kerf runs
  // only on a team that exists. A runtime aborts if it cannot start a thread, and once libgomp has
  // started one, the program's own regions hang in a forked child.
  int idle_team() const;
  // Rather than spin. Only for a thread that has a team.
  bool idle_team_sleeps() const { return blocktime_ != nullptr ? blocktime_() == 0 : sleeps_; }

  // Calls work(context) on each thread of the idle team.
  void run(int team, void (*work)(void*), void* context) const {
    parallel_(work, context, team, 0);
  }
  int thread_number() const { return thread_number_(); }

 private:
  bool has_started() const;
  int idle_team_of_libgomp() const;

  int (*max_threads_)() = nullptr;
  int (*places_)() = nullptr;
  int (*cpus_in_place_)(int) = nullptr;
  void (*list_place_)(int, int*) = nullptr;
  int (*level_)() = nullptr;
  int (*thread_number_)() = nullptr;
  void (*parallel_)(void (*)(void*), void*, unsigned, unsigned) = nullptr;
  int (*llvm_threads_)(void*) = nullptr;  // All that it knows. libgomp has no such function.
  int (*blocktime_)() = nullptr;          // LLVM's, in milliseconds.
  Library::ThreadLocals locals_;
  bool sleeps_ = false;
};

// For the child of a fork.
void forget_openmp_teams();

}  // namespace kerf
