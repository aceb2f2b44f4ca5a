// The check that each kernel set's blocking gets, for lanes, mr, nr and kc from the command line.
#include "kernel/limits.h"

#ifdef BLOCKING
constexpr kerf::Blocking kChecked = kerf::checked_blocking<double, kerf::Blocking{BLOCKING}>();
#endif
