// The tests bring their own error handlers, as programs may, and record what reaches them.
#pragma once

#include <string>

namespace kerf::test {

// "routine position" for each report since the last call, joined by "; ".
std::string take_rejections();

// The sentence that came with the last report to cblas_xerbla.
std::string last_cause();

}  // namespace kerf::test
