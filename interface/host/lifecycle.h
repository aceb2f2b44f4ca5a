// All that Kerf does as it is loaded and unloaded, as other libraries come, and at a fork.
#pragma once

namespace kerf {

void at_load();

}  // namespace kerf
