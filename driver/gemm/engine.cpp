#include "driver/gemm/engine.h"

#include "driver/gemm/team.h"
#include "driver/gemm/tiles.h"
#include "driver/runtime/invariant.h"
#include "driver/runtime/scratch.h"

namespace kerf {
namespace {

// Rows and depths count real numbers, as the shape does.
template <class T>
class Engine {
 public:
  using R = Real<T>;

  Engine(const Context& context, const Product<T>& product, const Plan& plan)
      : context_(context),
        p_(product),
        plan_(plan),
        shape_(shape_of(product, context)),
        footprint_(footprint_of(plan, shape_)),
        slices_(Partition::into({0, shape_.k}, plan.summation.slices, kDepthUnit)) {}

  void run() const {
    if (plan_.teams != 0 && run_in_teams(context_, p_, plan_)) return;
    if (plan_.slices_apart && slices_.count() > 1 && run_slices_apart()) return;
    const Regions regions = regions_of(shape_, plan_);
    for_each_task(plan_.demand, regions.count(), [=, this](Index region) {
      with_space(
          regions.rows_of(region), regions.columns_of(region),
          [](const Engine& engine, Range r, Range c, R* space) { engine.finish(r, c, space); });
    });
  }

 private:
  TriangleMask mask_of(Range rows, Range columns) const {
    return p_.mask().from(rows.begin, columns.begin);
  }

  // Calls work(engine, rows, columns, space) for the region, or, short of memory, for parts of it.
  using Work = Callback<const Engine&, Range, Range, R*>;
  void with_space(Range rows, Range columns, Work work) const {
    const Index bytes = footprint_.total() * kBytes<R>;
    if (bytes <= kStackBytes) return on_stack(rows, columns, work);
    const Scratch scratch(bytes);
    if (R* space = scratch.data<R>()) return work(*this, rows, columns, space);
    const Plan small = fit_on_stack(plan_, shape_);
    Engine(context_, p_, small).on_stack(rows, columns, work);
  }

  [[gnu::noinline]] void on_stack(Range rows, Range columns, Work work) const {
    KERF_INVARIANT(footprint_.total() * kBytes<R> <= kStackBytes);
    StackBuffer<R> space;
    for (const Range c : Partition::by(columns, plan_.region_columns, column_unit(shape_)))
      for (const Range r : Partition::by(rows, plan_.region_rows, row_unit(plan_, shape_.blocking)))
        work(*this, r, c, space.data);
  }

  // Computes a region of C.
  void finish(Range rows, Range columns, R* space) const {
    const Part<R> whole = part_of(p_, rows, columns);
    if (whole.is_unwanted()) return;
    if (!plan_.summation.gathers()) return sum(whole, space);
    const View<R> sums{space + footprint_.a + footprint_.b, 1,
                       one_panel_width(rows.size(), shape_.blocking.lanes)};
    for (const Range slice : slices_) {
      sum_aside(rows, columns, slice, sums, space);
      merge(sums.read_only(), rows, columns, slice);
    }
  }

  // Gives each slice of k its own sums, so that threads can take one each.
  bool run_slices_apart() const {
    const Index each = round_up(shape_.m * shape_.n, 2 * kCacheLine / kBytes<R>);
    const Scratch scratch(slices_.count() * each * kBytes<R>);
    R* all_sums = scratch.data<R>();
    if (all_sums == nullptr) return false;
    const auto sums_of = [=, m = shape_.m](Index slice) {
      return View<R>{all_sums + slice * each, 1, m};
    };
    const Regions regions = regions_of(shape_, plan_);
    const auto sum_all = [&] {
      for_each_task(plan_.demand, slices_.count() * regions.count(), [=, this](Index task) {
        const Index slice = task / regions.count(), region = task % regions.count();
        with_space(regions.rows_of(region), regions.columns_of(region),
                   [&](const Engine& engine, Range r, Range c, R* space) {
                     engine.sum_aside(r, c, slices_[slice], sums_of(slice).from(r.begin, c.begin),
                                      space);
                   });
      });
    };
    const Index bytes = slices_.count() * each * kBytes<R>;
    const auto merge_all = [&] {
      const Demand demand = demand_for_traffic(bytes);
      const Partition parts = Partition::into({0, shape_.n}, demand.threads, 1);
      for_each_task(demand, parts.count(), [&](Index part) {
        for (Index slice = 0; slice < slices_.count(); ++slice)
          merge(sums_of(slice).from(0, parts[part].begin).read_only(), {0, shape_.m}, parts[part],
                slices_[slice]);
      });
    };
    in_two_steps(plan_.demand.cycles, bytes, sum_all, merge_all);
    return true;
  }

  void sum_aside(Range rows, Range columns, Range slice, View<R> sums, R* space) const {
    sum({rows, columns, slice, 1, 0, sums, mask_of(rows, columns)}, space);
  }

  void sum(const Part<R>& part, R* space) const {
    const Partition depths = depths_of(part.depth, plan_.summation);
    const Partition blocks = Partition::by(part.rows, plan_.mc, row_unit(plan_, shape_.blocking));
    const auto sum_in = [&](const auto& tiles) {
      multiply_by_blocks(tiles, part, depths, blocks, space, space + footprint_.a);
    };
    if constexpr (kIsComplex<T>) {
      if (plan_.summation.complex_tiles) return sum_in(ComplexTiles<T>{context_, p_, plan_});
    } else if constexpr (kIsNarrow<T>) {
      if (plan_.summation.form == Form::kDot) return sum_in(NarrowDotTiles<R>{p_});
      if (plan_.keeps_a_narrow) return sum_in(NarrowPanelTiles<R>{context_, p_, plan_});
    }
    sum_in(RealTiles<T>{context_, p_, plan_, plan_.prefetch_next_a ? part.rows.end : 0});
  }

  void merge(View<const R> sums, Range rows, Range columns,
             Range /*slice*/) const requires std::is_integral_v<R> {
    context_.narrow->merge_integers(plan_.summation.swapped
                                        ? p_.integers->part(sums.transposed(), columns, rows)
                                        : p_.integers->part(sums, rows, columns));
  }

  void merge(View<const R> sums, Range rows, Range columns, Range slice) const {
    const R beta = slice.begin == 0 ? p_.real_beta() : 1;
    const View<R> c = p_.real_c().from(rows.begin, columns.begin);
    if (plan_.summation.swapped) {
      context_.gemm<R>().merge(sums.transposed(), columns.size(), rows.size(), p_.real_alpha(),
                               beta, c.transposed(), {});
    } else {
      context_.gemm<R>().merge(sums, rows.size(), columns.size(), p_.real_alpha(), beta, c,
                               mask_of(rows, columns));
    }
  }

  const Context& context_;
  const Product<T>& p_;
  const Plan& plan_;
  Shape shape_;
  Footprint footprint_;
  Partition slices_;
};

}  // namespace

template <class T>
void execute(const Context& context, const Product<T>& product, const Plan& plan) {
  if (plan.summation.swapped) return Engine<T>(context, product.transposed(), plan).run();
  Engine<T>(context, product, plan).run();
}

#define KERF_INSTANTIATE(T) template void execute(const Context&, const Product<T>&, const Plan&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)
KERF_INSTANTIATE(Narrow<float>)
KERF_INSTANTIATE(Narrow<std::int32_t>)

}  // namespace kerf
