// The stored format. Within a version, members may be added, but none changed or removed.
#include <nlohmann/json.hpp>

#include "files.h"
#include "report.h"
#include "statistics.h"
#include "text.h"

namespace kerf::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr char kFormat[] = "kerf-bench";
constexpr int kVersion = 1;

Json write(const Measurement& measurement) {
  Json json;
  json["status"] = name_of(measurement.status);
  if (!measurement.ok()) {
    json["detail"] = measurement.detail;
    return json;
  }
  const Summary time(measurement.seconds);
  json["median"] = time.median;
  json["iqr"] = time.high - time.low;
  json["noisy"] = time.is_noisy();
  json["block"] = measurement.block;
  json["seconds"] = measurement.seconds;
  return json;
}

Measurement read_measurement(const Json& json) {
  const auto status = json.at("status").get<std::string>();
  const auto* name = std::ranges::find(kStatusNames, status);
  if (name == std::end(kStatusNames)) fail("'" + status + "' is not a status");
  Measurement measurement{static_cast<Status>(name - kStatusNames), json.value("detail", "")};
  if (!measurement.ok()) return measurement;
  json.at("block").get_to(measurement.block);
  json.at("seconds").get_to(measurement.seconds);
  if (measurement.seconds.empty() || quantile(measurement.seconds, 0) <= 0)
    fail("a result has no positive times");
  return measurement;
}

// Each lists the plain members of a type once, for both directions.
void members(auto&& visit, auto& library, const Library*) {
  visit("name", library.name), visit("path", library.path), visit("version", library.version);
}
void members(auto&& visit, auto& row, const Row*) {
  visit("label", row.label), visit("call", row.call), visit("series", row.series);
  visit("size", row.size), visit("flops", row.flops), visit("weight", row.weight);
  visit("yardstick_low", row.yardstick_low), visit("yardstick_high", row.yardstick_high);
}
void members(auto&& visit, auto& trace, const Coverage*) {
  visit("calls", trace.calls), visit("distinct", trace.distinct);
  visit("measured_share", trace.measured_share), visit("left_out", trace.left_out);
}
void members(auto&& visit, auto& results, const Results*) {
  visit("source", results.source), visit("processor", results.processor);
  visit("cpus", results.cpus);
}

template <class T>
Json write_members(const T& value, Json json = Json::object()) {
  members([&](const char* name, const auto& member) { json[name] = member; }, value, &value);
  return json;
}

template <class T>
T read_members(const Json& json) {
  T value;
  const auto read = [&](const std::string& name, auto& member) {
    try {
      json.at(name).get_to(member);
    } catch (const Json::exception&) {
      fail("a member '" + name + "' is absent or of the wrong type");
    }
  };
  members(read, value, &value);
  return value;
}

Results read_results(const Json& json) {
  if (!json.is_object() || json.value("format", "") != kFormat) fail("kerf-bench did not write it");
  if (const int version = json.at("version").get<int>(); version != kVersion)
    fail(format("it is of version %d, and this kerf-bench reads only version %d", version,
                kVersion));
  auto results = read_members<Results>(json);
  for (const Json& library : json.at("libraries"))
    results.libraries.push_back(read_members<Library>(library));
  for (const Json& one : json.at("cases")) {
    Row& row = results.rows.emplace_back(read_members<Row>(one));
    for (const Json& result : one.at("results"))
      row.measurements.push_back(read_measurement(result));
    if (!(row.yardstick_low > 0)) fail("'" + row.label + "' has no positive yardstick");
    if (row.measurements.size() != results.libraries.size())
      fail("'" + row.label + "' has not one result for each library");
  }
  if (results.libraries.size() < kFirstPeer || results.rows.empty())
    fail("it lacks libraries or cases");
  if (json.contains("trace")) results.trace = read_members<Coverage>(json["trace"]);
  return results;
}

// Copying a value takes a stack frame for each level. The format itself has five.
bool refuse_deep_nesting(int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
  constexpr int kDeepest = 32;
  if (depth > kDeepest) fail(format("it is nested more than %d levels deep", kDeepest));
  return true;
}

}  // namespace

std::string json_of(const Results& results) {
  Json json = write_members(results, {{"format", kFormat}, {"version", kVersion}});
  json["noise_floor"] = noise_floor(results);
  if (results.trace) json["trace"] = write_members(*results.trace);
  for (const Library& library : results.libraries)
    json["libraries"].push_back(write_members(library));
  for (const Row& row : results.rows) {
    Json one = write_members(row);
    for (const Measurement& measurement : row.measurements)
      one["results"].push_back(write(measurement));
    json["cases"].push_back(one);
  }
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Results load_results(const std::string& path) {
  std::string text;
  for_each_line(path, [&](std::string& line) { text += line + "\n"; });
  try {
    if (text.find('\0') != text.npos) fail("it is binary or UTF-16, and not UTF-8");
    return read_results(Json::parse(text, refuse_deep_nesting));
  } catch (const std::exception& error) {
    // Without the JSON library's own code for the error.
    const std::string cause = error.what();
    fail("cannot load " + path + ": " + cause.substr(cause[0] == '[' ? cause.find("] ") + 2 : 0));
  }
}

}  // namespace kerf::bench
