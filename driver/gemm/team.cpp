#include "driver/gemm/team.h"

#include <new>

#include "driver/gemm/tiles.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/ordered_tasks.h"
#include "driver/runtime/scratch.h"

namespace kerf {
namespace {

// A team's work is a list of stages, one for each block of B. A stage's first tasks pack the pieces
// of that block, into two buffers by turns, and the rest multiply it by the blocks of A.
template <class T>
class Team {
 public:
  using R = Real<T>;

  Team(const Context& context, const Product<T>& product, const Plan& plan, int index)
      : context_(context),
        p_(product),
        plan_(plan),
        share_(share_of_team(shape_of(product, context), plan, index)),
        depths_(depths_of({0, product.real_k()}, plan.summation)),
        scratch_(2 * kBlockOfBBytes + share_.tasks() * kBytes<Progress>),
        tasks_(share_.columns.count() * depths_.count() * tasks_in_a_stage()) {
    if (has_memory())
      stages_done_ = new (scratch_.data<char>() + 2 * kBlockOfBBytes) Progress[share_.tasks()];
  }

  bool has_memory() const { return scratch_.data<R>() != nullptr; }

  void work(R* a_space) {
    tasks_.work([&](Index number) {
      const Index stage = number / tasks_in_a_stage(), task = number % tasks_in_a_stage();
      task < share_.pieces ? pack(stage, task) : multiply(stage, task - share_.pieces, a_space);
    });
  }

 private:
  const Blocking& blocking() const { return kernels_of(context_, p_).blocking; }
  Index tasks_in_a_stage() const { return share_.pieces + share_.tasks(); }
  Range columns_of(Index stage) const { return share_.columns[stage / depths_.count()]; }
  Range depth_of(Index stage) const { return depths_[stage % depths_.count()]; }

  // Part `index` of `parts` of a stage's columns. It may be empty.
  Range columns_in(Index stage, Index index, Index parts) const {
    return Partition::into(columns_of(stage), parts, blocking().nr).part_or_empty(index);
  }

  R* place_of(Index stage, Range columns) const {
    return scratch_.data<R>() + stage % 2 * kBlockOfBBytes / kBytes<R> +
           (columns.begin - columns_of(stage).begin) * depth_of(stage).size();
  }

  void pack(Index stage, Index piece) {
    multiplied_[stage % 2].wait_for(stage / 2 * share_.tasks());
    if (const Range columns = columns_in(stage, piece, share_.pieces); columns.size() != 0)
      fetch_b(context_, p_, plan_.b, columns, depth_of(stage), place_of(stage, columns));
    packed_[stage % 2].advance();
  }

  void multiply(Index stage, Index task, R* a_space) {
    // In a triangle the longest tasks go first, so that the stage ends evenly.
    const Index row = task / share_.across, last_row = share_.rows.count() - 1;
    const Range rows = share_.rows[p_.uplo == Uplo::kLower ? last_row - row : row];
    const Range depth = depth_of(stage);
    const Range columns = columns_in(stage, task % share_.across, share_.across);
    const auto wait_for_inputs = [&] {
      packed_[stage % 2].wait_for((stage / 2 + 1) * share_.pieces);
      stages_done_[task].wait_for(stage);  // Each element adds its parts of k in order.
    };
    if (rows.size() != 0 && columns.size() != 0) {
      const auto shared_b = [&] {
        wait_for_inputs();
        return packed_block<R>(plan_.b, columns.size(), depth.size(), blocking().nr,
                               blocking().lanes, place_of(stage, columns));
      };
      multiply_by_blocks_of_a(RealTiles<T>{context_, p_, plan_},
                              part_of(p_, rows, columns).depth_in(depth),
                              Partition::by(rows, plan_.mc, blocking().mr), a_space, shared_b);
    }
    wait_for_inputs();
    stages_done_[task].advance();
    multiplied_[stage % 2].advance();
  }

  const Context& context_;
  const Product<T>& p_;
  const Plan& plan_;
  TeamShare share_;
  Partition depths_;
  Scratch scratch_;
  Progress* stages_done_ = nullptr;  // For each task of a stage.
  OrderedTasks tasks_;
  Progress packed_[2], multiplied_[2];  // For each buffer.
};

}  // namespace

template <class T>
bool run_in_teams(const Context& context, const Product<T>& product, const Plan& plan) {
  using R = Real<T>;
  // The caller's scratch holds its block of A, and after it the teams.
  const Index a_bytes = footprint_of(plan, shape_of(product, context)).a * kBytes<R>;
  const Scratch own(a_bytes + plan.teams * kBytes<Team<T>>);
  if (own.data<R>() == nullptr) return false;
  auto* teams = reinterpret_cast<Team<T>*>(own.data<char>() + a_bytes);
  bool ready = true;
  for (int index = 0; index < plan.teams; ++index)
    ready &= (new (teams + index) Team<T>(context, product, plan, index))->has_memory();
  if (ready) {
    // A thread starts with the team of its own L3. It joins others only when that has no more work.
    const auto work = [&](R* a_space) {
      const int first = plan.teams > 1 ? current_l3_group() : 0;
      for (int turn = 0; turn < plan.teams; ++turn)
        teams[(first + turn) % plan.teams].work(a_space);
    };
    for_each_task(plan.demand, plan.demand.threads, [&, owner = pthread_self()](Index) {
      if (pthread_equal(pthread_self(), owner) != 0) return work(own.data<R>());
      const Scratch scratch(a_bytes);
      if (scratch.data<R>() != nullptr) work(scratch.data<R>());
    });
    work(own.data<R>());  // Whatever threads with no memory have left.
  }
  for (int index = 0; index < plan.teams; ++index) teams[index].~Team();
  return ready;
}

#define KERF_INSTANTIATE(T) \
  template bool run_in_teams(const Context&, const Product<T>&, const Plan&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)
KERF_INSTANTIATE(Narrow<float>)
KERF_INSTANTIATE(Narrow<std::int32_t>)

}  // namespace kerf
