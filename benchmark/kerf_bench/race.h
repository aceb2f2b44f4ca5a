// Checks and times one case on every library.
#pragma once

#include "cases.h"
#include "field.h"

namespace kerf::bench {

// Each library is timed for about so many seconds, and again if the result is noisy.
Row race(const Case& which, Field& field, double seconds);

}  // namespace kerf::bench
