// Who computes what: regions of C for single threads, or shares of it for teams.
#pragma once

#include "driver/gemm/plan.h"

namespace kerf {

// Gives a plan teams, or else enough regions for its threads.
void share_among_threads(Plan& plan, const Shape& shape, const Resources& resources);

struct Regions {
  Partition rows, columns;

  Index count() const { return rows.count() * columns.count(); }
  Range rows_of(Index region) const { return rows[region % rows.count()]; }
  Range columns_of(Index region) const { return columns[region / rows.count()]; }
};

Regions regions_of(const Shape& shape, const Plan& plan);

// A team's scratch holds two blocks of B of this size, then a counter for each task.
constexpr Index kTeamBufferBytes = 3840 << 10;
constexpr Index kMostTeamTasks = 8192;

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
