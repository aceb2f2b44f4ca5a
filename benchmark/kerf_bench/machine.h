// The conditions that every library inherits from the tool's own process.
#pragma once

#include <string>
#include <vector>

namespace kerf::bench {

// Pins to one CPU for each thread, on separate cores if there are enough, and returns those CPUs.
// Sets every library's thread count, and removes the variables that would spoil a comparison.
std::vector<int> level_the_field(int threads);

std::string processor_name();

// The seconds that a fixed loop takes now. It slows down with the clock, and when another thread
// shares the core, even one of another virtual machine.
double time_yardstick();

}  // namespace kerf::bench
