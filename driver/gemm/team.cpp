#include "driver/gemm/team.h"

#include <atomic>
#include <new>

#include "driver/gemm/macrokernel.h"
#include "driver/gemm/threading.h"
#include "driver/runtime/scratch.h"
#include "driver/runtime/system.h"
#include "driver/runtime/thread_count.h"

namespace kerf {
namespace {

struct alignas(kCacheLine) Counter {
  std::atomic<Index> value{0};

  void wait_for(Index wanted) const {
    wait_until([&] { return value.load(std::memory_order_acquire) >= wanted; });
  }
  void count_one() { value.fetch_add(1, std::memory_order_release); }
};

// A team's work is a list of stages, one for each block of B: first its pieces are packed, into
// two buffers by turns, then it multiplies each block of A. Threads take these tasks by ticket. A
// task waits only for earlier tickets, which running threads hold, so any one thread can finish.
template <class T>
class Team {
 public:
  Team(const Problem<T>& problem, const Plan& plan, const Kernels<T>& kernels, int index)
      : p_(problem),
        plan_(plan),
        kernels_(kernels),
        share_(share_of_team(problem.shape(kernels.blocking), plan, index)),
        depths_(depths_of({0, problem.k}, plan.summation)) {
    if (has_memory())
      stages_done_ = new (scratch_.data<char>() + 2 * kTeamBufferBytes) Counter[share_.tasks()];
  }

  bool has_memory() const { return scratch_.data<T>() != nullptr; }

  void work(T* a_space) {
    const Index per_stage = share_.pieces + share_.tasks();
    const Index tickets = share_.columns.count() * depths_.count() * per_stage;
    for (Index ticket = 0; (ticket = next_ticket_.value.fetch_add(1)) < tickets;) {
      const Index stage = ticket / per_stage, task = ticket % per_stage;
      if (task < share_.pieces) {
        pack(stage, task);
      } else {
        multiply(stage, task - share_.pieces, a_space);
      }
    }
  }

 private:
  Range columns_of(Index stage) const { return share_.columns[stage / depths_.count()]; }
  Range depth_of(Index stage) const { return depths_[stage % depths_.count()]; }

  // Part `index` of `parts` of a stage's columns. It may be empty.
  Range part_of(Index stage, Index index, Index parts) const {
    return Partition::into(columns_of(stage), parts, kernels_.blocking.nr).part_or_empty(index);
  }

  T* place_of(Index stage, Range columns) const {
    return scratch_.data<T>() + stage % 2 * kTeamBufferBytes / kBytes<T> +
           (columns.begin - columns_of(stage).begin) * depth_of(stage).size();
  }

  void pack(Index stage, Index piece) {
    multiplied_[stage % 2].wait_for(stage / 2 * share_.tasks());
    if (const Range columns = part_of(stage, piece, share_.pieces); columns.size() != 0)
      fetch(p_.b, plan_.b, columns, depth_of(stage), kernels_.blocking.nr, kernels_,
            place_of(stage, columns));
    packed_[stage % 2].count_one();
  }

  void multiply(Index stage, Index task, T* a_space) {
    const Blocking& blocking = kernels_.blocking;
    // In a triangle the longest tasks go first, so that the stage ends evenly.
    const Index row = task / share_.across, last_row = share_.rows.count() - 1;
    const Range rows = share_.rows[p_.mask.part == Part::kLower ? last_row - row : row],
                depth = depth_of(stage);
    const Range columns = part_of(stage, task % share_.across, share_.across);
    bool waited = false;
    const auto wait_for_inputs = [&] {
      if (waited) return;
      packed_[stage % 2].wait_for((stage / 2 + 1) * share_.pieces);
      stages_done_[task].wait_for(stage);  // Each element adds its parts of k in order.
      waited = true;
    };
    if (rows.size() != 0 && columns.size() != 0) {
      for (const Range block : Partition::by(rows, plan_.mc, blocking.mr)) {
        const TriangleMask mask = p_.mask.from(block.begin, columns.begin);
        if (mask.misses(block.size(), columns.size())) continue;
        const Block<T> a = fetch(p_.a, plan_.a, block, depth, blocking.mr, kernels_, a_space);
        wait_for_inputs();
        const Block<T> b = packed_block<T>(plan_.b, columns.size(), depth.size(), blocking.nr,
                                           blocking.lanes, place_of(stage, columns));
        multiply_part<T>(
            {block.size(), columns.size(), depth.size(), p_.alpha, depth.begin == 0 ? p_.beta : 1,
             a, b, p_.c.from(block.begin, columns.begin)},
            mask, plan_, kernels_);
      }
    }
    wait_for_inputs();
    stages_done_[task].count_one();
    multiplied_[stage % 2].count_one();
  }

  Counter next_ticket_, packed_[2], multiplied_[2];
  const Problem<T>& p_;
  const Plan& plan_;
  const Kernels<T>& kernels_;
  TeamShare share_;
  Partition depths_;
  Scratch scratch_{kMostThreads};
  Counter* stages_done_ = nullptr;
};

}  // namespace

template <class T>
bool run_in_teams(const Problem<T>& problem, const Plan& plan, const Kernels<T>& kernels) {
  // The caller's scratch holds its block of A, and after it the teams.
  const Scratch own;
  if (own.data<T>() == nullptr) return false;
  auto* teams = reinterpret_cast<Team<T>*>(own.data<T>() +
                                           footprint_of(plan, problem.shape(kernels.blocking)).a);
  bool ready = true;
  for (int index = 0; index < plan.teams; ++index)
    ready &= (new (teams + index) Team<T>(problem, plan, kernels, index))->has_memory();
  if (ready) {
    // A thread starts with the team of its own L3. It joins others only when that has no more work.
    const auto work = [&](T* a_space) {
      const int first = plan.teams > 1 ? current_l3_group() : 0;
      for (int turn = 0; turn < plan.teams; ++turn)
        teams[(first + turn) % plan.teams].work(a_space);
    };
    run_together(plan.demand, [&](int seat) {
      if (seat == 0) return work(own.data<T>());
      const Scratch scratch(seat);
      if (scratch.data<T>() != nullptr) work(scratch.data<T>());
    });
  }
  for (int index = 0; index < plan.teams; ++index) teams[index].~Team();
  return ready;
}

template bool run_in_teams(const Problem<float>&, const Plan&, const Kernels<float>&);
template bool run_in_teams(const Problem<double>&, const Plan&, const Kernels<double>&);

}  // namespace kerf
