#include "driver/runtime/crew.h"

#include <bit>
#include <new>

#include "driver/runtime/invariant.h"
#include "driver/runtime/scratch.h"
#include "driver/runtime/thread_word.h"

namespace kerf {
namespace {

// What a loop needs for each thread of a crew, which is awake and need only be told.
constexpr Index kCyclesPerMember = 6'000;

// Hands out the numbers below `count`, each once.
class Claims {
 public:
  void start(Index count, int seats, bool backwards) {
    count_ = count;
    shares_ = min(seats, kMostShares);
    backwards_ = backwards;
    for (Index share = 0; share < shares_; ++share) next_[share].value = start_of(share);
  }

  // Returns when none is left.
  template <class Task>
  void work(int seat, const Task& task) {
    for (Index turn = 0; turn < shares_; ++turn) {
      const Index share = (seat + turn) % shares_, end = start_of(share + 1);
      const std::atomic_ref<Index> next(next_[share].value);
      while (next.load(std::memory_order_relaxed) < end) {
        const Index claimed = next.fetch_add(1, std::memory_order_relaxed);
        if (claimed < end) task(backwards_ ? start_of(share) + end - 1 - claimed : claimed);
      }
    }
  }

 private:
  static constexpr Index kMostShares = 32;
  struct alignas(kCacheLine) Counter {
    Index value;
  };

  Index start_of(Index share) const { return count_ * share / shares_; }

  Index count_, shares_;
  bool backwards_;
  Counter next_[kMostShares];
};

// A set of a crew's loops, with a bit for the place of each.
using Loops = std::uint64_t;

// What a task hands down to the loops that it opens.
struct Heritage {
  int threads = 1;      // That it may count on, its own included.
  Loops ancestors = 0;  // The loops that it is inside.
  bool is_urgent = false, is_beside_another = false;
};

class Crew;

// While it lasts, the thread is in a call that has recruited all that it will.
class Member {
 public:
  Member(Crew* of, int number) : crew(of), seat(number) { word.set(this); }
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  ~Member() { word.set(nullptr); }

  static Member* current() { return static_cast<Member*>(word.get()); }

  void run(const Tasks& tasks, Index index, const Heritage& given) {
    const Heritage before = heritage;
    heritage = given;
    tasks(index);
    heritage = before;
  }

  static inline constinit ThreadWord word;
  Crew* const crew;  // Null if the task's loops cannot be shared.
  const int seat;
  int rank = 0;  // In the order of their coming.
  Heritage heritage;
  Loops spare_places = 0;
};

class Crew {
 public:
  // Runs the tasks with the help of idle members. Each of these returns false,
  // with nothing done, if too many loops are open.
  bool share(Member& owner, int threads, Index count, const Tasks& tasks, bool backwards) {
    const int place = take_place(owner);
    if (place < 0) return false;
    Heritage heritage = owner.heritage;
    heritage.threads = static_cast<int>(ceil_div(heritage.threads, threads));
    loops_[place].claims.start(count, threads, backwards);
    open(place, tasks, threads - 1, heritage);
    finish(owner, place);
    return true;
  }

  // Offers the second side, and runs the first meanwhile.
  bool share_both(Member& owner, const Tasks& sides) {
    const int place = take_place(owner);
    if (place < 0) return false;
    Heritage heritage = owner.heritage;
    heritage.is_beside_another = true;
    auto second = [&](Index) { sides(1); };
    const Tasks offered(second);
    loops_[place].claims.start(1, 1, false);
    open(place, offered, 1, heritage);
    heritage.is_urgent = true;
    owner.run(sides, 0, heritage);
    finish(owner, place);
    return true;
  }

  // The life of every member but the first.
  void serve(Member& member) {
    member.rank = ++arrivals_;
    help_until(member, 0, [&] { return is_dismissed_.load() != 0; });
  }
  void dismiss() { is_dismissed_.fetch_or(1); }

 private:
  static constexpr int kPlaces = 64;

  // Its fields change only while it is closed and has no visitors. A visitor counts itself first,
  // and then looks whether the loop is still open.
  struct alignas(kCacheLine) Loop {
    std::atomic<int> visitors{0};
    int most_visitors;
    const Tasks* tasks;
    Heritage heritage;
    Claims claims;
  };

  // Who may visit a loop. It is apart from the loop, whose visitors would disturb its readers.
  struct Notice {
    std::atomic<Loops> ancestors;
    std::atomic<int> last_rank;
  };

  static Loops bit(int place) { return Loops{1} << place; }

  int take_place(Member& owner) {
    if (const Loops spare = owner.spare_places; spare != 0) {
      owner.spare_places &= spare - 1;
      return std::countr_zero(spare);
    }
    for (Loops taken = taken_.load(); ~taken != 0;) {
      const int place = std::countr_one(taken);
      if (taken_.compare_exchange_weak(taken, taken | bit(place))) return place;
    }
    return -1;
  }

  void open(int place, const Tasks& tasks, int most_visitors, Heritage heritage) {
    Loop& loop = loops_[place];
    // With nothing else under way all are idle, and need not crowd in for a few tasks.
    const bool is_alone = heritage.ancestors == 0 && !heritage.is_beside_another;
    heritage.ancestors |= bit(place);
    loop.most_visitors = most_visitors;
    loop.tasks = &tasks;
    loop.heritage = heritage;
    notices_[place].ancestors.store(heritage.ancestors, std::memory_order_relaxed);
    notices_[place].last_rank.store(is_alone ? most_visitors : kMostThreads,
                                    std::memory_order_relaxed);
    if (heritage.is_urgent != ((urgent_.load() & bit(place)) != 0)) urgent_ ^= bit(place);
    open_ |= bit(place);
  }

  void close(int place) {
    if ((open_.load() & bit(place)) != 0) open_ &= ~bit(place);
  }

  void work(Member& member, int place) {
    Loop& loop = loops_[place];
    loop.claims.work(member.rank,
                     [&](Index index) { member.run(*loop.tasks, index, loop.heritage); });
    close(place);
  }

  void finish(Member& owner, int place) {
    Loop& loop = loops_[place];
    work(owner, place);
    help_until(owner, bit(place), [&] { return loop.visitors.load() == 0; });
    KERF_INVARIANT((open_ & bit(place)) == 0);
    // The first member opens most loops, one after another, and so keeps its places.
    if (owner.seat == 0) {
      owner.spare_places |= bit(place);
    } else {
      taken_ &= ~bit(place);
    }
  }

  // An open loop that the member may visit, and an urgent one if there is any; or -1.
  int find(const Member& member, Loops within) const {
    const Loops open = open_.load();
    if (open == 0) return -1;
    for (Loops left : {open & urgent_.load(), open})
      for (; left != 0; left &= left - 1)
        if (const int place = std::countr_zero(left); admits(place, member, within)) return place;
    return -1;
  }
  bool admits(int place, const Member& member, Loops within) const {
    const Notice& notice = notices_[place];
    return (notice.ancestors.load(std::memory_order_relaxed) & within) == within &&
           member.rank <= notice.last_rank.load(std::memory_order_relaxed);
  }

  // Helps with loops that are inside those of `within`.
  template <class Done>
  void help_until(Member& member, Loops within, Done done) {
    while (true) {
      int place = -1;
      wait_until([&] { return done() || (place = find(member, within)) >= 0; });
      if (place < 0) return;
      Loop& loop = loops_[place];
      const int visitors = ++loop.visitors;
      // Another loop may have taken the place meanwhile.
      if ((open_.load() & bit(place)) != 0 && admits(place, member, within)) {
        if (visitors >= loop.most_visitors) close(place);
        work(member, place);
      }
      --loop.visitors;
    }
  }

  // Idle members read only this line.
  alignas(kCacheLine) std::atomic<Loops> open_{0};
  std::atomic<int> is_dismissed_{0};
  alignas(kCacheLine) std::atomic<Loops> taken_{0};
  std::atomic<Loops> urgent_{0};
  std::atomic<int> arrivals_{0};
  alignas(kCacheLine) Notice notices_[kPlaces];
  Loop loops_[kPlaces];
};

// Out of line, so that nested loops do not carry its claims on the stack.
[[gnu::noinline]] void recruit_for_loop(Demand demand, Index count, const Tasks& tasks,
                                        bool backwards) {
  Claims claims;
  claims.start(count, demand.threads, backwards);
  run_together(demand, [tasks, &claims](int seat, int /*seats*/) {
    const Member member(nullptr, seat);
    claims.work(seat, tasks);
  });
}

}  // namespace

Demand demand_for(Index cycles) {
  if (cycles < kCyclesWorthSharing) return {1, cycles};
  const Member* member = Member::current();
  if (member == nullptr) return demand_on_pool(cycles);
  return {threads_worth(cycles, kCyclesPerMember, member->heritage.threads), cycles};
}

int threads_at_hand() {
  const Member* member = Member::current();
  return member != nullptr ? member->heritage.threads : 1;
}

bool helpers_come_late() {
  const Member* member = Member::current();
  return member != nullptr && member->heritage.is_beside_another;
}

int current_seat() {
  const Member* member = Member::current();
  return member != nullptr ? member->seat : 0;
}

void forget_crews() { Member::word.forget(); }

void run_with_crew(Index cycles, Tasks body) {
  if (Member::current() != nullptr) return body(0);
  const Demand demand = demand_on_pool(cycles);
  if (demand.threads > 1) {
    const Scratch scratch(sizeof(Crew));
    if (void* memory = scratch.data<void>()) {
      Crew& crew = *new (memory) Crew;
      return run_together(demand, [&](int seat, int seats) {
        Member member(&crew, seat);
        if (seat != 0) return crew.serve(member);
        member.run(body, 0, {.threads = seats});
        crew.dismiss();
      });
    }
  }
  const Member alone(nullptr, 0);
  body(0);
}

void run_loop(Demand demand, Index count, Tasks tasks, bool backwards) {
  demand.threads = static_cast<int>(min(demand.threads, count));
  if (demand.threads > 1) {
    Member* member = Member::current();
    if (member == nullptr) return recruit_for_loop(demand, count, tasks, backwards);
    if (member->heritage.threads > 1 &&
        member->crew->share(*member, demand.threads, count, tasks, backwards))
      return;
  }
  for (Index index = 0; index < count; ++index) tasks(backwards ? count - 1 - index : index);
}

void run_both(Tasks sides) {
  Member* member = Member::current();
  if (member != nullptr && member->heritage.threads > 1 && member->crew->share_both(*member, sides))
    return;
  sides(0);
  sides(1);
}

}  // namespace kerf
