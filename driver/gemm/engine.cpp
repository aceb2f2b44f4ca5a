#include "driver/gemm/engine.h"

#include "driver/gemm/macrokernel.h"
#include "driver/gemm/narrow/operand.h"
#include "driver/gemm/team.h"
#include "driver/runtime/scratch.h"

namespace kerf {
namespace {

// Where the sums of a region go, and how they are scaled on the way.
template <class R>
struct Target {
  View<R> c;
  R alpha, beta;
};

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
    if (plan_.demand.threads > 1 && slices_.count() > 1 && run_slices_apart()) return;
    const Regions regions = regions_of(shape_, plan_);
    for_each_task(plan_.demand, regions.count(), [=, this](Index region, int seat) {
      with_space(
          regions.rows_of(region), regions.columns_of(region), seat,
          [](const Engine& engine, Range r, Range c, R* space) { engine.finish(r, c, space); });
    });
  }

 private:
  TriangleMask mask_of(Range rows, Range columns) const {
    return p_.mask().from(rows.begin, columns.begin);
  }

  // Calls work(engine, rows, columns, space) for the region, or, short of memory, for parts of it.
  template <class Work>
  void with_space(Range rows, Range columns, int seat, Work work) const {
    const Index bytes = footprint_.total() * kBytes<R>;
    if (bytes <= kStackBytes) return on_stack(rows, columns, work);
    const Scratch scratch(bytes, seat);
    if (R* space = scratch.data<R>()) return work(*this, rows, columns, space);
    const Plan small = fit_on_stack(plan_, shape_);
    Engine(context_, p_, small).on_stack(rows, columns, work);
  }

  template <class Work>
  [[gnu::noinline]] void on_stack(Range rows, Range columns, Work work) const {
    StackBuffer<R> space;
    for (const Range c : Partition::by(columns, plan_.region_columns, column_unit(shape_)))
      for (const Range r : Partition::by(rows, plan_.region_rows, row_unit(plan_, shape_.blocking)))
        work(*this, r, c, space.data);
  }

  // Computes a region of C.
  void finish(Range rows, Range columns, R* space) const {
    if (mask_of(rows, columns).misses(rows.size(), columns.size())) return;
    if (!plan_.summation.gathers())
      return sum(rows, columns, {0, shape_.k},
                 {p_.real_c().from(rows.begin, columns.begin), p_.real_alpha(), p_.real_beta()},
                 space);
    const View<R> sums{space + footprint_.a + footprint_.b, 1,
                       one_panel_width(rows.size(), shape_.blocking.lanes)};
    for (const Range slice : slices_) {
      sum(rows, columns, slice, {sums, 1, 0}, space);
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
    for_each_task(plan_.demand, slices_.count() * regions.count(), [=, this](Index task, int seat) {
      const Index slice = task / regions.count(), region = task % regions.count();
      with_space(
          regions.rows_of(region), regions.columns_of(region), seat + 1,
          [&](const Engine& engine, Range r, Range c, R* space) {
            engine.sum(r, c, slices_[slice], {sums_of(slice).from(r.begin, c.begin), 1, 0}, space);
          });
    });
    for (Index slice = 0; slice < slices_.count(); ++slice)
      merge(sums_of(slice).read_only(), {0, shape_.m}, {0, shape_.n}, slices_[slice]);
    return true;
  }

  // The loops over kc and mc. The regions are the loop over nc, and the macrokernel has the rest.
  void sum(Range rows, Range columns, Range slice, Target<R> target, R* space) const {
    const Partition blocks = Partition::by(rows, plan_.mc, row_unit(plan_, shape_.blocking));
    if constexpr (kIsComplex<T>)
      if (plan_.summation.complex_tiles)
        return sum_in_complex_tiles(blocks, columns, slice, target, space);
    if constexpr (kIsNarrow<T>)
      if (plan_.summation.form == Form::kDot || plan_.keeps_a_narrow)
        return sum_in_narrow_tiles(blocks, columns, slice, target, space);
    for (const Range depth : depths_of(slice, plan_.summation)) {
      const Block<R> b = fetch_b(context_, p_, plan_.b, columns, depth, space + footprint_.a);
      const R beta = depth.begin == slice.begin ? target.beta : 1;
      for (const Range block : blocks) {
        const TriangleMask mask = mask_of(block, columns);
        if (mask.misses(block.size(), columns.size())) continue;
        const Block<R> a = fetch_a(context_, p_, plan_.a, block, depth, space);
        View<const R> next_a{};
        if constexpr (!kIsNarrow<T>)
          if (plan_.prefetch_next_a && block.end < rows.end)
            next_a = parts_of(p_.a).from(block.end, depth.begin);
        multiply_within_mask<R>({block.size(), columns.size(), depth.size(), target.alpha, beta, a,
                                 b, target.c.from(block.begin - rows.begin, 0), next_a},
                                mask, plan_, kernels_of(context_, p_));
      }
    }
  }

  // The same loops. Operands are at most copied, and a pair of blocks is one call of a kernel.
  void sum_in_complex_tiles(const Partition& blocks, Range columns, Range slice, Target<R> target,
                            R* space) const {
    const auto halved = [](Range range) { return Range{range.begin / 2, range.end / 2}; };
    const auto elements = [](R* parts) { return reinterpret_cast<T*>(parts); };
    const GemmKernels<T>& kernels = context_.gemm<T>();
    const T alpha = imaginary(p_.alpha) != 0 ? p_.alpha : T(target.alpha);
    const View<T> c{elements(target.c.data), 1, target.c.column_stride / 2};
    for (const Range depth : depths_of(slice, plan_.summation)) {
      const Matrix<const T> b = p_.b.block(halved(depth), columns);
      const View<const T> b_rows =
          fetch_complex(context_, b.transposed(), plan_.b, elements(space + footprint_.a));
      for (const Range block : blocks) {
        const Matrix<const T> a = p_.a.block(halved(block), halved(depth));
        const DirectGemm<T> part{a.rows,
                                 b.columns,
                                 a.columns,
                                 alpha,
                                 depth.begin == slice.begin ? target.beta : 1,
                                 fetch_complex(context_, a, plan_.a, elements(space)),
                                 b_rows.transposed(),
                                 c.from((block.begin - blocks[0].begin) / 2, 0),
                                 plan_.walk,
                                 a.conjugated,
                                 b.conjugated,
                                 plan_.prefetch_b,
                                 plan_.prefetch_c,
                                 0,
                                 plan_.rows_ahead / 2};
        if (plan_.summation.form == Form::kOuter) {
          kernels.outer(part);
        } else {
          // The longer operand streams. A tile gives the same bits either way.
          kernels.dot(part.n > part.m ? part.transposed() : part);
        }
      }
    }
  }

  // The same loops, for the tiles that take a narrow A as it is.
  void sum_in_narrow_tiles(const Partition& blocks, Range columns, Range slice, Target<R> target,
                           R* space) const {
    const NarrowKernels& kernels = *p_.a.kernels;
    const Range rows{blocks[0].begin, blocks[blocks.count() - 1].end};
    for (const Range depth : depths_of(slice, plan_.summation)) {
      const R beta = depth.begin == slice.begin ? target.beta : 1;
      if (plan_.summation.form == Form::kDot) {
        kernels.dot({rows.size(), columns.size(), p_.a.elements_of(depth).size(), target.alpha,
                     beta, fetch_narrow_rows(p_.a, rows, depth, nullptr),
                     fetch_narrow_rows(p_.b, columns, depth, space), target.c});
        continue;
      }
      const Block<R> b = fetch_b(context_, p_, plan_.b, columns, depth, space + footprint_.a);
      const Index width = b.in_panels() ? b.width : columns.size();
      for (const Range block : blocks) {
        const View<const R> a = fetch_narrow_panels(p_.a, plan_.a, block, depth, space);
        for (Index j = 0; j < columns.size(); j += width)
          kernels.outer({.m = block.size(),
                         .n = min(width, columns.size() - j),
                         .k = depth.size(),
                         .alpha = target.alpha,
                         .beta = beta,
                         .a = a,
                         .b = b.from_row(j, depth.size()).transposed(),
                         .c = target.c.from(block.begin - rows.begin, j),
                         .a_ahead = p_.a.is_prepacked() ? 1024 : 0});
      }
    }
  }

  void merge(View<const R> sums, Range rows, Range columns, Range slice) const {
    if constexpr (kIsNarrow<T>)
      if (p_.integers != nullptr)
        return context_.narrow->merge_integers(
            plan_.summation.swapped ? p_.integers->part(sums.transposed(), columns, rows)
                                    : p_.integers->part(sums, rows, columns));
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
KERF_INSTANTIATE(Narrow)

}  // namespace kerf
