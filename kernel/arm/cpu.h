// What the kernel says of an Arm CPU.
#pragma once

namespace kerf::arm {

// Every one has. This also chooses the dot instructions.
bool has_neon();

}  // namespace kerf::arm
