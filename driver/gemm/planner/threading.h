// Who computes what: regions of C for single threads, or shares of it for teams.
#pragma once

#include "driver/gemm/planner/plan.h"

namespace kerf {

struct Resources {
  Caches caches;
  int threads;
  int l3_groups;
  bool threads_come_late = false;  // Some are busy with other work at first.
};

// The blocks that the caches ask for, and then teams, or else enough regions for the threads.
Plan make_plan(const Shape& shape, const Summation& summation, const Resources& resources);

// The same for this machine, on as many threads as the work deserves, up to `most_threads`.
Plan plan_for(const Shape& shape, const Summation& summation, int most_threads = kMostThreads);

struct Regions {
  Partition rows, columns;

  Index count() const { return rows.count() * columns.count(); }
  Range rows_of(Index region) const { return rows[region % rows.count()]; }
  Range columns_of(Index region) const { return columns[region / rows.count()]; }
};

Regions regions_of(const Shape& shape, const Plan& plan);

// One region for each thread, where packing a row of A costs as much as a column of B.
Regions square_regions(Index m, Index n, Index threads, const Blocking& blocking);

// One team's part of C. For each block of its columns, and each part of k, there are `pieces` of B
// to pack and then a grid of tasks.
struct TeamShare {
  Partition rows, columns;
  Index across;  // Tasks that share a block of columns.
  Index pieces;

  Index tasks() const { return rows.count() * across; }
};

TeamShare share_of_team(const Shape& shape, const Plan& plan, int team);

}  // namespace kerf
