#include "timing/timers.h"

#include <unwind.h>

#include <utility>

#include "driver/runtime/system.h"
#include "interface/host/thunks.h"

namespace kerf::timing {

struct alignas(KERF_TIMER_BYTES) Timer {
  void* trampoline = nullptr;  // The thunk jumps there.
  void* function = nullptr;
  Owner owner = Owner::kKerf;
  RoutineName routine;
  std::atomic<Tally*> tally{nullptr};  // Found at the first call.
};
static_assert(sizeof(Timer) == KERF_TIMER_BYTES);

#pragma GCC visibility push(hidden)
extern "C" {
[[gnu::used]] constinit Timer kerf_timers[KERF_MOST_TIMERS];
extern char kerf_timer_thunks[KERF_MOST_TIMERS][KERF_THUNK_BYTES];
extern char kerf_timer_trampoline[], kerf_timed_call[];
}
#pragma GCC visibility pop

namespace {

struct OutermostCall {
  Timer* timer = nullptr;
  std::uintptr_t frame = 0;  // A call from deeper in the stack is within this one.
  std::int64_t started = 0;
  std::uint64_t inner_calls = 0;
  bool wraps_a_served_call = false;
};

constinit thread_local OutermostCall outermost;
constinit Tallies* all_tallies = nullptr;
constinit Serves* kerf_serves = nullptr;

bool is_served(const Timer& timer) {
  return timer.owner == Owner::kKerf && kerf_serves(timer.function) != 0;
}

}  // namespace

extern "C" {

// The trampoline jumps to what this returns. By the frame, a call that longjmp has left is over.
[[gnu::used]] void* kerf_enter_timer(Timer* timer) {
  OutermostCall& call = outermost;
  const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (frame >= call.frame) {
    call = {.timer = timer, .frame = frame};
    return kerf_timed_call;
  }
  ++call.inner_calls;
  // A wrapper such as LAPACKE_dgesv is served if the dgesv_ behind it is.
  if (timer->routine == call.timer->routine && is_served(*timer)) call.wraps_a_served_call = true;
  return timer->function;
}

[[gnu::used]] void* kerf_start_clock() {
  OutermostCall& call = outermost;
  call.started = nanoseconds_now();
  return call.timer->function;
}

[[gnu::used]] void kerf_stop_clock() {
  const std::int64_t ended = nanoseconds_now();
  if (outermost.timer == nullptr) return;  // A call from another stack has taken its place.
  // Kerf may call the provider to find out, and those calls must not count.
  const bool was_served = outermost.wraps_a_served_call || is_served(*outermost.timer);
  const OutermostCall call = std::exchange(outermost, {});
  if (call.inner_calls != 0) all_tallies->inner_calls += call.inner_calls;
  if (call.timer->tally == nullptr) call.timer->tally = all_tallies->of(call.timer->routine);
  if (Tally* tally = call.timer->tally) {
    Tally::Share& share = was_served ? tally->served : tally->not_served;
    ++share.calls;
    share.nanoseconds += ended - call.started;
  } else {
    ++all_tallies->omissions;
  }
}

// The unwinder calls this as an exception passes kerf_timed_call. A destructor would need the C++
// runtime.
[[gnu::used]] _Unwind_Reason_Code kerf_timed_call_personality(int /*version*/,
                                                              _Unwind_Action actions) {
  if ((actions & _UA_CLEANUP_PHASE) != 0) kerf_stop_clock();
  return _URC_CONTINUE_UNWIND;
}
}

void count_into(Tallies& tallies, Serves* serves) {
  all_tallies = &tallies;
  kerf_serves = serves;
  ++tallies.processes;
}

// Slots that lead to one function share a timer.
void* timed(void* function, Owner owner, const RoutineName& routine) {
  for (std::size_t probe = 0, first = routine.hash(); probe < KERF_MOST_TIMERS; ++probe) {
    const std::size_t index = (first + probe) % KERF_MOST_TIMERS;
    Timer& timer = kerf_timers[index];
    if (timer.function == nullptr) {
      timer.trampoline = kerf_timer_trampoline;
      timer.function = function;
      timer.owner = owner;
      timer.routine = routine;
    }
    if (timer.function == function && timer.routine == routine) return kerf_timer_thunks[index];
  }
  ++all_tallies->omissions;
  return function;
}

}  // namespace kerf::timing
