// The equations that each LAPACK routine's outputs must satisfy. The unit tests judge by them too.
#pragma once

#include <map>

#include "../call.h"
#include "maps.h"

namespace kerf::bench {

// A vector is one row.
struct Array {
  Index rows, columns;
  Elements elements;
};

// Under its parameter's name as it was before a call, and under that name in capitals as it is
// after. A function's value is R.
using Arrays = std::map<std::string, Array>;

// The first equation of a routine, such as "getrf", that fails by more than rounding; or empty.
std::string fault_in_equations(const std::string& routine, const Call& call, const Arrays& arrays,
                               double epsilon);

}  // namespace kerf::bench
