#include "statistics.h"

#include <algorithm>
#include <cmath>

#include "text.h"

namespace kerf::bench {

double quantile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  const double position = share * double(samples.size() - 1);
  const double below = std::floor(position);
  return std::lerp(samples[std::size_t(below)], samples[std::size_t(std::ceil(position))],
                   position - below);
}

Summary::Summary(const std::vector<double>& samples)
    : low(quantile(samples, 0.25)),
      median(quantile(samples, 0.5)),
      high(quantile(samples, 0.75)),
      // The notch of a box plot, which is roughly a 95% interval.
      uncertainty(1.57 * spread() / std::sqrt(double(samples.size()))) {}

std::string significant(double value, double uncertainty) {
  if (!(value > 0)) return "0";
  const auto place_of = [](double number) { return std::floor(std::log10(number)); };
  const double last =
      std::clamp(place_of(value * uncertainty), place_of(value) - 3, place_of(value));
  const double unit = std::pow(10, last);
  return format("%.*f", std::max(0, -int(last)), std::round(value / unit) * unit);
}

std::string duration(double seconds, double uncertainty) {
  constexpr const char* kUnits[] = {" s", " ms", " us", " ns"};
  int unit = 0;
  for (; unit < 3 && seconds < 1; ++unit) seconds *= 1000;
  return significant(seconds, uncertainty) + kUnits[unit];
}

double noise_floor(const Results& results) {
  std::vector<double> differences;
  for (const Row& row : results.rows) {
    const Measurement &kerf = row.measurements[kKerf], &twin = row.measurements[kTwin];
    if (!kerf.ok() || !twin.ok()) continue;
    const double ratio = Summary(kerf.seconds).median / Summary(twin.seconds).median;
    differences.push_back(std::max(ratio, 1 / ratio) - 1);
  }
  return differences.empty() ? 0 : quantile(differences, 0.9);
}

}  // namespace kerf::bench
