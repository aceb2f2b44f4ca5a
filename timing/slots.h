// Puts a timer in each slot by which a module calls the BLAS or LAPACK.
#pragma once

namespace kerf::timing {

// For the modules that have come since the last time. Kerf must have bound them, as it leaves alone
// a slot that holds a timer.
void time_new_modules();

}  // namespace kerf::timing
