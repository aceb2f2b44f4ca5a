// How many threads calls may use, and where they run.
#pragma once

namespace kerf {

// At least 1. By default the environment's count, or else the cores that the process may use.
int thread_limit();
// 0 or less restores the default.
void set_thread_limit(int count);
// For the calling thread alone, over the other. 0 or less removes it. Returns the one before.
int set_local_thread_limit(int count);

// The L3 caches that the process may use, and the one under the calling thread, from 0.
int l3_groups();
int current_l3_group();

}  // namespace kerf
