#include "driver/gemm/engine.h"

#include "driver/context.h"
#include "driver/gemm/macrokernel.h"
#include "driver/gemm/team.h"
#include "driver/gemm/threading.h"
#include "driver/runtime/scratch.h"
#include "driver/runtime/thread_count.h"

namespace kerf {
namespace {

// Where the sums of a region go, and how they are scaled on the way.
template <class T>
struct Target {
  View<T> c;
  T alpha, beta;
};

template <class T>
class Engine {
 public:
  Engine(const Problem<T>& problem, const Plan& plan, const Kernels<T>& kernels)
      : p_(problem),
        plan_(plan),
        kernels_(kernels),
        footprint_(footprint_of(plan, problem.shape(kernels.blocking))),
        slices_(Partition::into({0, problem.k}, plan.summation.slices, kDepthUnit)) {}

  void run() const {
    if (plan_.teams != 0 && run_in_teams(p_, plan_, kernels_)) return;
    if (plan_.demand.threads > 1 && slices_.count() > 1 && run_slices_apart()) return;
    const Regions regions = regions_of(p_.shape(kernels_.blocking), plan_);
    for_each_task(plan_.demand, regions.count(), [=, this](Index region, int seat) {
      with_space(
          regions.rows_of(region), regions.columns_of(region), seat,
          [](const Engine& engine, Range r, Range c, T* space) { engine.finish(r, c, space); });
    });
  }

 private:
  TriangleMask mask_of(Range rows, Range columns) const {
    return p_.mask.from(rows.begin, columns.begin);
  }

  // Calls work(engine, rows, columns, space) for the region, or, short of memory, for parts of it.
  template <class Work>
  void with_space(Range rows, Range columns, int seat, Work work) const {
    if (footprint_.total() * kBytes<T> <= kStackBytes) return on_stack(rows, columns, work);
    const Scratch scratch(seat);
    if (T* space = scratch.data<T>()) return work(*this, rows, columns, space);
    const Plan small = fit_on_stack(plan_, p_.shape(kernels_.blocking));
    Engine(p_, small, kernels_).on_stack(rows, columns, work);
  }

  template <class Work>
  [[gnu::noinline]] void on_stack(Range rows, Range columns, Work work) const {
    StackSpace<T> space;
    const Shape shape = p_.shape(kernels_.blocking);
    for (const Range c : Partition::by(columns, plan_.region_columns, column_unit(shape)))
      for (const Range r : Partition::by(rows, plan_.region_rows, row_unit(plan_, shape.blocking)))
        work(*this, r, c, space.data);
  }

  // Computes a region of C.
  void finish(Range rows, Range columns, T* space) const {
    if (mask_of(rows, columns).misses(rows.size(), columns.size())) return;
    if (!plan_.summation.gathers())
      return sum(rows, columns, {0, p_.k},
                 {p_.c.from(rows.begin, columns.begin), p_.alpha, p_.beta}, space);
    const View<T> sums{space + footprint_.a + footprint_.b, 1,
                       one_panel_width(rows.size(), kernels_.blocking.lanes)};
    for (const Range slice : slices_) {
      sum(rows, columns, slice, {sums, 1, 0}, space);
      merge(sums.read_only(), rows, columns, slice);
    }
  }

  // Gives each slice of k its own sums, so that threads can take one each.
  bool run_slices_apart() const {
    const Scratch scratch;
    T* all_sums = scratch.data<T>();
    if (all_sums == nullptr) return false;
    const Index each = round_up(p_.m * p_.n, 2 * kCacheLine / kBytes<T>);
    const auto sums_of = [=, m = p_.m](Index slice) {
      return View<T>{all_sums + slice * each, 1, m};
    };
    const Regions regions = regions_of(p_.shape(kernels_.blocking), plan_);
    for_each_task(plan_.demand, slices_.count() * regions.count(), [=, this](Index task, int seat) {
      const Index slice = task / regions.count(), region = task % regions.count();
      with_space(
          regions.rows_of(region), regions.columns_of(region), seat + 1,
          [&](const Engine& engine, Range r, Range c, T* space) {
            engine.sum(r, c, slices_[slice], {sums_of(slice).from(r.begin, c.begin), 1, 0}, space);
          });
    });
    for (Index slice = 0; slice < slices_.count(); ++slice)
      merge(sums_of(slice).read_only(), {0, p_.m}, {0, p_.n}, slices_[slice]);
    return true;
  }

  // The blocked product itself, one block of B at a time.
  void sum(Range rows, Range columns, Range slice, Target<T> target, T* space) const {
    const Blocking& blocking = kernels_.blocking;
    const Partition blocks = Partition::by(rows, plan_.mc, row_unit(plan_, blocking));
    for (const Range depth : depths_of(slice, plan_.summation)) {
      const Block<T> b =
          fetch(p_.b, plan_.b, columns, depth, blocking.nr, kernels_, space + footprint_.a);
      const T beta = depth.begin == slice.begin ? target.beta : 1;
      for (const Range block : blocks) {
        const TriangleMask mask = mask_of(block, columns);
        if (mask.misses(block.size(), columns.size())) continue;
        const Block<T> a = fetch(p_.a, plan_.a, block, depth, blocking.mr, kernels_, space);
        multiply_part<T>({block.size(), columns.size(), depth.size(), target.alpha, beta, a, b,
                          target.c.from(block.begin - rows.begin, 0)},
                         mask, plan_, kernels_);
      }
    }
  }

  void merge(View<const T> sums, Range rows, Range columns, Range slice) const {
    const T beta = slice.begin == 0 ? p_.beta : 1;
    const View<T> c = p_.c.from(rows.begin, columns.begin);
    if (plan_.summation.swapped) {
      kernels_.merge(sums.transposed(), columns.size(), rows.size(), p_.alpha, beta, c.transposed(),
                     {});
    } else {
      kernels_.merge(sums, rows.size(), columns.size(), p_.alpha, beta, c, mask_of(rows, columns));
    }
  }

  const Problem<T>& p_;
  const Plan& plan_;
  const Kernels<T>& kernels_;
  Footprint footprint_;
  Partition slices_;
};

}  // namespace

Plan plan_for(const Shape& shape, const Summation& summation, int most_threads) {
  const int threads =
      most_threads == 1 ? 1
                        : static_cast<int>(min(most_threads, demand_for(summation.cycles).threads));
  return make_plan(shape, summation, {caches(), threads, threads > 1 ? l3_groups() : 1});
}

template <class T>
void execute(const Problem<T>& problem, const Plan& plan, const Kernels<T>& kernels) {
  const Problem<T> oriented = plan.summation.swapped ? problem.swapped() : problem;
  Engine<T>(oriented, plan, kernels).run();
}

template void execute(const Problem<float>&, const Plan&, const Kernels<float>&);
template void execute(const Problem<double>&, const Plan&, const Kernels<double>&);

}  // namespace kerf
