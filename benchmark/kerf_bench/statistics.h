// Medians, their uncertainty, and the digits that it leaves worth printing.
#pragma once

#include "results.h"

namespace kerf::bench {

// Interpolated between neighbours. There must be a sample.
double quantile(std::vector<double> samples, double share);

// An interquartile range above this share of the median.
constexpr double kNoisySpread = 0.1;

struct Summary {
  explicit Summary(const std::vector<double>& samples);

  double spread() const { return (high - low) / median; }
  bool is_noisy() const { return spread() > kNoisySpread; }

  double low, median, high;  // The quartiles.
  double uncertainty;        // Of the median, as a share of it.
};

// Down to the first digit that the relative uncertainty puts in doubt, and to four at most.
std::string significant(double value, double uncertainty);
// The same, in ns, us, ms or s.
std::string duration(double seconds, double uncertainty);

// The share by which Kerf and its twin differ at most in nine cases out of ten.
double noise_floor(const Results& results);

}  // namespace kerf::bench
