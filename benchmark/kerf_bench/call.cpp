#include "call.h"

#include <algorithm>

#include "lapack/lapack.h"
#include "text.h"

namespace kerf::bench {
namespace {

bool is_traced(const Call& call, const Parameter& parameter) {
  if (parameter.name == "layout") return !call.is_fortran || call.routine->is_matrix_copy();
  return parameter.kind != Parameter::kArray;
}

// cblas_zdotc_sub_64 and zdotcsub_ are both zdotc.
std::string_view plain_name(std::string_view symbol) {
  if (symbol.starts_with("cblas_")) symbol.remove_prefix(6);
  for (const std::string_view suffix : {"_", "_64", "sub", "_"})
    if (symbol.ends_with(suffix)) symbol.remove_suffix(suffix.size());
  return symbol;
}

std::optional<Index> parse_scalar(std::string_view text, const Parameter& parameter) {
  double real = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), real);
  if (error == std::errc::invalid_argument) return std::nullopt;
  text.remove_prefix(end - text.data());
  std::optional<double> imaginary = 0;
  if (parameter.element.is_complex) {
    if (!text.ends_with('i') || (text[0] != '+' && text[0] != '-')) return std::nullopt;
    imaginary = parse_number<double>(text.substr(1, text.size() - 2));
    text = {};
  }
  if (!imaginary || !text.empty()) return std::nullopt;
  const bool is_factor = parameter.name == "alpha" || parameter.name == "beta";
  const bool is_special = *imaginary == 0 && (real == 0 || real == 1 || real == -1);
  return is_factor && is_special ? static_cast<Index>(real) : kAnyScalar;
}

std::optional<Index> parse_value(std::string_view text, const Routine& routine,
                                 const Parameter& parameter) {
  if (parameter.kind == Parameter::kScalar) return parse_scalar(text, parameter);
  const auto number = parse_number<Index>(text);
  if (parameter.kind == Parameter::kInteger) return number;
  if (text.size() == 1 && parameter.letters.find(text) != text.npos) return text[0];
  if (!number) return std::nullopt;
  const bool takes_packed =
      routine.name.ends_with("compute") && parameter.name.starts_with("trans");
  return number == 151 && takes_packed ? kPackedFlag : kInvalidFlag;
}

std::string text_of(Index value, const Parameter& parameter) {
  if (parameter.kind == Parameter::kFlag)
    return value == kPackedFlag && parameter.name != "vect"
               ? "151"
               : std::string(1, static_cast<char>(value));
  if (parameter.kind == Parameter::kInteger) return std::to_string(value);
  return (value == kAnyScalar ? "0.7" : std::to_string(value)) +
         (parameter.element.is_complex ? "+0i" : "");
}

}  // namespace

Index Call::get(std::string_view name, Index otherwise) const {
  const int position = routine->find(name);
  return position < 0 ? otherwise : values[position];
}

void Call::set(std::string_view name, Index value) {
  if (routine->has(name)) values[routine->find(name)] = value;
}

Index Call::size(std::string_view name) const {
  const Index m = get("m", get("rows")), n = get("n", get("cols")), k = get("k");
  const bool transposed = get("trans") == 'T' || get("trans") == 'C';
  if (name == "op_m") return transposed ? n : m;
  if (name == "op_n") return transposed ? m : n;
  if (name == "order") return get("side") == 'L' ? m : n;
  if (name == "band") return get("kl") + get("ku") + k + 1;
  if (name == "src_m") return get("identifier") == 'A' ? m : k;
  if (name == "src_n") return get("identifier") == 'A' ? k : n;
  if (name == "co_n") return get("offsetc") == 'C' ? m : get("offsetc") == 'R' ? n : 1;
  if (name == "other") return get("side") == 'L' ? n : m;
  if (name == "least") return std::min(m, n);
  if (name == "most") return std::max(m, n);
  if (name == "widest") return std::max(size("least"), get("nrhs"));
  if (name == "v_m") return get("storev") == 'C' ? size("order") : k;
  if (name == "v_n") return get("storev") == 'C' ? k : size("order");
  if (name == "lines") return std::min(size("order"), k);
  if (name == "br_m") return size(get("vect") == 'Q' ? "order" : "lines");
  if (name == "br_n") return size(get("vect") == 'Q' ? "lines" : "order");
  // laswp is not told its rows, so a pivot may be any that the leading dimension allows.
  if (name == "reach") return std::max(get("k2"), get("lda"));
  if (name == "swaps") return std::max<Index>(get("k2") - get("k1") + 1, 0);
  if (name == "ipiv_n")
    return size("swaps") == 0 ? 0 : get("k1") + size("swaps-1") * std::abs(get("incx"));
  if (name.size() > 2 && name.ends_with("-1"))
    return std::max<Index>(size(name.substr(0, name.size() - 2)) - 1, 0);
  if (name.size() == 2 && std::isdigit(name[0]) != 0 && name[1] == 'n') return (name[0] - '0') * n;
  if (routine->is_spectral())
    if (const std::optional<Index> known = spectral_size(*this, name)) return *known;
  return parse_number<Index>(name).value_or(get(name));
}

double Call::flops() const {
  // A complex product is four real ones. Without products, there are only twice the numbers.
  const bool multiplies = routine->formula.find(" + ") != std::string_view::npos ||
                          routine->has("uplo") || routine->has("work") || routine->has("info") ||
                          routine->name.find("dot") != std::string::npos;
  const bool by_reals = routine->has("s") || routine->name.ends_with("nrm2");
  double count = 0;
  for (const std::string_view term : split(routine->work, "+")) {
    double product = 1;
    for (const std::string_view factor : split(term)) {
      const auto parts = split(factor, "/");
      product *= double(size(parts[0])) / double(parts.size() > 1 ? size(parts[1]) : 1);
    }
    count += product;
  }
  return count * (!routine->element.is_complex ? 1 : multiplies && !by_reals ? 4 : 2);
}

std::string Call::flags() const {
  std::string letters;
  for (const Parameter& parameter : routine->parameters)
    if (parameter.kind == Parameter::kFlag && parameter.name != "layout")
      letters += static_cast<char>(get(parameter.name));
  return letters;
}

std::string Call::text() const {
  std::string line = is_fortran ? routine->name + "_" : "cblas_" + routine->name;
  for (const Parameter& parameter : routine->parameters)
    if (is_traced(*this, parameter))
      line += " " + std::string(parameter.name) + "=" + text_of(get(parameter.name), parameter);
  return line;
}

bool looks_like_call(const std::vector<std::string_view>& words) {
  if (words.empty() || words[0].ends_with(':')) return false;
  const auto is_argument = [](std::string_view word) { return word.find('=') != word.npos; };
  return words[0].starts_with("cblas") || words[0].ends_with('_') ||
         find_routine(words[0]) != nullptr ||
         (words.size() > 2 && std::all_of(words.begin() + 1, words.end(), is_argument));
}

ParsedCall parse_call(const std::vector<std::string_view>& words) {
  const auto quoted = [](std::string_view word) {
    return "'" + std::string(word.substr(0, 40)) + "'";
  };
  Call call{find_routine(plain_name(words[0])), !words[0].starts_with("cblas_")};
  if (call.routine == nullptr || (call.routine->is_lapack && !call.is_fortran))
    return {{}, quoted(words[0]) + " is not a routine"};
  std::size_t next = 1;
  call.values.reserve(call.routine->parameters.size());
  for (const Parameter& parameter : call.routine->parameters) {
    if (!is_traced(call, parameter)) {
      call.values.push_back(parameter.name == "layout" ? 'C' : 0);
      continue;
    }
    if (next == words.size()) return {{}, "it ends before " + quoted(parameter.name)};
    const std::string_view word = words[next++];
    const auto equals = word.find('=');
    if (equals == word.npos || word.substr(0, equals) != parameter.name)
      return {{}, quoted(word) + " stands where " + quoted(parameter.name) + " should"};
    const auto value = parse_value(word.substr(equals + 1), *call.routine, parameter);
    if (!value) return {{}, quoted(word) + " has no readable value"};
    call.values.push_back(*value);
  }
  if (next < words.size()) return {{}, quoted(words[next]) + " follows the last argument"};
  if (call.routine->has("lwork")) forget_workspace(call);
  // Where they are not read, they may hold anything.
  if (call.get("range", 'I') != 'I')
    for (const char* name : {"il", "iu"}) call.set(name, 1);
  return {std::move(call), ""};
}

}  // namespace kerf::bench
