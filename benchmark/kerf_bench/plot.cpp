// Speed against size, as SVG. It has no background, and its inks suit light and dark pages alike.
#include <algorithm>
#include <cmath>

#include "report.h"
#include "statistics.h"
#include "text.h"

namespace kerf::bench {
namespace {

constexpr char kInk[] = "#7d8590";
constexpr const char* kColours[] = {"#e8590c", "#2f81f7", "#1a9e77",
                                    "#b05fd3", "#b08800", "#e0559a"};
// So that colour is not all that tells the libraries apart.
constexpr const char* kDashes[] = {"none", "7 3", "2 3", "9 3 2 3", "4 4"};
constexpr double kWidth = 800, kLegendLine = 22;
constexpr double kLeft = 52, kRight = 22, kTop = 34, kBottom = 46;  // A panel's margins.

std::string escaped(const std::string& text) {
  std::string safe;
  for (const char letter : text)
    safe += letter == '&'   ? "&amp;"
            : letter == '<' ? "&lt;"
            : letter == '>' ? "&gt;"
                            : std::string(1, letter);
  return safe;
}

std::string text_at(double x, double y, const char* anchor, const std::string& text) {
  return format("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", x, y, anchor,
                escaped(text).c_str());
}

std::string line(double x1, double y1, double x2, double y2, const std::string& style) {
  return format("<path d='M%.1f %.1fL%.1f %.1f' %s/>\n", x1, y1, x2, y2, style.c_str());
}

std::size_t rank_of(std::size_t library) { return library == kKerf ? 0 : library - kTwin; }
const char* colour_of(std::size_t library) {
  return kColours[rank_of(library) % std::size(kColours)];
}

std::string stroke_of(std::size_t library) {
  return format("fill='none' stroke='%s' stroke-width='%.1f' stroke-dasharray='%s'",
                colour_of(library), library == kKerf ? 2.8 : 1.7,
                kDashes[rank_of(library) % std::size(kDashes)]);
}

// The least of 1, 2 and 5 times a power of ten that is no smaller.
double round_up(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
}

class Panel {
 public:
  Panel(std::vector<const Row*> rows, double width, double height)
      : rows_(std::move(rows)), width_(width), height_(height) {
    std::ranges::stable_sort(rows_, {}, &Row::size);
    first_power_ = int(std::floor(std::log2(rows_.front()->size)));
    last_power_ = std::max(first_power_ + 1, int(std::ceil(std::log2(rows_.back()->size))));
    double fastest = 1e-3;
    for (const Row* row : rows_)
      for (const Measurement& one : row->measurements)
        if (one.ok()) fastest = std::max(fastest, row->flops / Summary(one.seconds).low / 1e9);
    step_ = round_up(fastest / 7);
    steps_ = int(std::ceil(fastest / step_));
  }

  std::string axes() const {
    const std::string faint = format("stroke='%s' stroke-opacity='0.3'", kInk);
    std::string svg = "<g font-weight='bold'>" +
                      text_at(kLeft, kTop - 12, "start", rows_[0]->series + ": GFLOP/s") + "</g>" +
                      text_at((kLeft + width_ - kRight) / 2, height_ - 10, "middle", "n");
    for (int tick = 0; tick <= steps_; ++tick) {
      const double level = y(tick * step_);
      svg += line(kLeft, level, width_ - kRight, level, faint) +
             text_at(kLeft - 8, level + 4, "end", format("%g", tick * step_));
    }
    const int skip = 1 + int((last_power_ - first_power_) * 55 / width_);
    for (int power = first_power_; power <= last_power_; power += skip) {
      const double size = std::exp2(power);
      svg += line(x(size), y(0), x(size), y(0) + 5, faint) +
             text_at(x(size), y(0) + 19, "middle", format("%.0f", size));
    }
    return svg;
  }

  // A bar spans the quartiles. A noisy point is hollow. Only a sweep of one shape is joined up.
  std::string curve(std::size_t library, bool is_sweep) const {
    std::string points, marks;
    for (const Row* row : rows_) {
      if (!row->measurements[library].ok()) continue;
      const Summary time(row->measurements[library].seconds);
      const auto level = [&](double seconds) { return y(row->flops / seconds / 1e9); };
      const double across = x(row->size);
      points += format("%.1f,%.1f ", across, level(time.median));
      marks += line(across, level(time.low), across, level(time.high), "") +
               format("<circle cx='%.1f' cy='%.1f' r='2.6'%s/>\n", across, level(time.median),
                      time.is_noisy() ? " fill='none'" : "");
    }
    return (is_sweep ? "<polyline points='" + points + "' " + stroke_of(library) + "/>\n" : "") +
           format("<g stroke='%s' fill='%s'>\n", colour_of(library), colour_of(library)) + marks +
           "</g>\n";
  }

 private:
  double x(double size) const {
    return std::lerp(kLeft, width_ - kRight,
                     (std::log2(size) - first_power_) / (last_power_ - first_power_));
  }
  double y(double speed) const {
    return std::lerp(height_ - kBottom, kTop, speed / (steps_ * step_));
  }

  std::vector<const Row*> rows_;
  double width_, height_, step_;
  int first_power_, last_power_, steps_;
};

std::vector<std::vector<const Row*>> series_of(const Results& results) {
  std::vector<std::vector<const Row*>> all;
  std::map<std::string, std::size_t> positions;
  for (const Row& row : results.rows) {
    if (!(row.size >= 1 && row.flops > 0)) continue;
    const auto [entry, is_new] = positions.try_emplace(row.series, all.size());
    if (is_new) all.emplace_back();
    all[entry->second].push_back(&row);
  }
  return all;
}

}  // namespace

std::string plot_of(const Results& results) {
  const std::size_t threads = results.cpus.size();
  std::string svg = text_at(
      kLeft, 18, "start",
      format("%s, %zu thread%s", results.processor.c_str(), threads, threads == 1 ? "" : "s"));
  double left = kLeft, top = 18 + kLegendLine;
  for (std::size_t library = 0; library < results.libraries.size(); ++library) {
    if (library == kTwin) continue;
    const std::string& name = results.libraries[library].name;
    const double room = 58 + 8 * double(name.size());
    if (left + room > kWidth) {
      left = kLeft;
      top += kLegendLine;
    }
    svg += line(left, top - 4, left + 30, top - 4, stroke_of(library)) +
           text_at(left + 36, top, "start", name);
    left += room;
  }

  const auto series = series_of(results);
  const std::size_t columns = series.size() > 1 ? 2 : 1;
  const double width = kWidth / double(columns), height = columns == 1 ? 380 : 260;
  for (std::size_t at = 0; at < series.size(); ++at) {
    const Panel panel(series[at], width, height);
    if (at > 0 && at % columns == 0) top += height;
    svg += format("<g transform='translate(%.0f %.0f)'>\n", double(at % columns) * width, top + 6) +
           panel.axes();
    // Kerf comes last, and so on top.
    for (std::size_t library = results.libraries.size(); library-- > 0;)
      if (library != kTwin) svg += panel.curve(library, results.source.starts_with("suite"));
    svg += "</g>\n";
  }
  const double full_height = top + 6 + height;
  return format(
             "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' viewBox='0 0 %.0f "
             "%.0f' "
             "font-family='sans-serif' font-size='13' fill='%s'>\n",
             kWidth, full_height, kWidth, full_height, kInk) +
         "<title>" + escaped(results.source) + ": speed against size</title>\n" + svg + "</svg>\n";
}

}  // namespace kerf::bench
