#include "test/support/lapack/trial.h"

#include <algorithm>
#include <cfenv>
#include <cfloat>
#include <deque>
#include <variant>

#include "benchmark/kerf_bench/lapack/equations.h"
#include "benchmark/kerf_bench/text.h"
#include "kerf.h"
#include "test/support/rejections.h"

namespace kerf::test {
namespace {

// How an array lies in memory. The first four are a trial's types, and a letter is the first byte
// of an int.
using Memory = std::variant<Fenced<float>, Fenced<double>, Fenced<std::complex<float>>, Fenced<Z>,
                            Fenced<int>, Fenced<std::int64_t>>;
constexpr int kInt = 4;

template <class T>
void place(std::deque<Memory>& memory, const Wide& values, Index ld, const Part& part,
           Placement placement) {
  Dense<T> narrow(values.rows, values.columns);
  std::ranges::transform(values.elements, narrow.elements.begin(), [](Z x) {
    if constexpr (kHasImaginary<T>) {
      return T(x);
    } else {
      return static_cast<T>(x.real());
    }
  });
  memory.emplace_back(
      std::in_place_type<Fenced<T>>, narrow,
      values.elements.empty() ? 0 : (values.columns - 1) * ld + values.rows,
      [&](Index i, Index j) { return !part || part(i, j) ? i + j * ld : -1; }, placement);
}

constexpr decltype(&place<float>) kPlace[] = {
    place<float>, place<double>, place<std::complex<float>>,
    place<Z>,     place<int>,    place<std::int64_t>};
constexpr std::size_t kDeclaredBytes[] = {4, 8, 0, 0, 4, 8};

std::string_view plain_name(const Declared& routine) {
  return {routine.name, std::strchr(routine.name, '_')};
}

bool has_nan(const Wide& x) {
  return std::ranges::any_of(x.elements,
                             [](Z z) { return std::isnan(z.real()) || std::isnan(z.imag()); });
}

}  // namespace

// What one of a routine's parameters points to.
struct LapackTrial::Cell {
  enum Role { kLetter, kNumber, kArray, kWork, kSpace, kLwork, kInfo };

  Role role;
  int storage;  // Which kind of Memory.
  Wide values;
  std::vector<Index> mistakes;
  const Argument* argument = nullptr;
  Index ld = 1;

  Index number() const { return static_cast<Index>(values(0, 0).real()); }
  void set(Index number) { values = Wide(1, 1, static_cast<double>(number)); }
};

LapackTrial::LapackTrial(int type, const LapackSetup& setup)
    : type_(type), setup_(setup), random_(setup.seed * 2654435761U + 1) {
  random_.discard(3);
  const auto other = [&] { return setup.others - below(setup.others + 1) / pick({1, 1, 4}); };
  m = n = setup.size;
  k = other();
  if (!one_in(3)) *pick({&m, &n}) = other();
  const int top = type % 2 == 0 ? 128 : 1024;
  const int exponents[] = {0, -top - 4, -top / 2 - 10, top / 2, top - 14};
  exponent = exponents[static_cast<int>(setup.scale)];
}

Wide LapackTrial::values(Index rows, Index columns, Values kind) {
  Wide x = random_matrix<Z>(rows, columns, kind, random_);
  if (!is_complex())
    for (Z& element : x.elements) element.imag(0);
  return x;
}

auto LapackTrial::cells_of(const Declared& routine, const std::vector<Argument>& arguments,
                           const Conditions& conditions) const -> Cells {
  const int integer = kInt + conditions.wide_integers;
  Cells cells;
  const auto add = [&](Cell::Role role, Index number, const std::vector<Index>& mistakes) {
    cells.push_back({role, role == Cell::kLetter ? kInt : integer, {}, mistakes});
    cells.back().set(number);
  };
  bool is_empty = false;
  for (const Argument& one : arguments) {
    if (one.kind == Argument::kLetter) {
      add(Cell::kLetter,
          conditions.lower_case ? std::tolower(static_cast<int>(one.value)) : one.value,
          one.mistakes);
    } else if (one.kind == Argument::kInteger) {
      add(Cell::kNumber, one.value, one.mistakes);
      is_empty |= one.value == 0;
    } else if (one.kind == Argument::kMatrix) {
      const Index least = max(1, one.array->rows);
      cells.push_back({Cell::kArray, type_, *one.array, {}, &one, least + conditions.spare});
      add(Cell::kNumber, least + conditions.spare, {least - 1});
    } else {
      using enum Argument::Kind;
      const auto is_among = [&](std::initializer_list<Argument::Kind> kinds) {
        return std::ranges::count(kinds, one.kind) != 0;
      };
      const int storage = is_among({kIntegers, kIntegerWork, kIntegerSpace}) ? integer
                          : is_among({kReals, kRealWork, kRealSpace})        ? type_ % 2
                                                                             : type_;
      if (one.array != nullptr) {
        cells.push_back({Cell::kArray, storage, *one.array, one.mistakes, &one});
        continue;
      }
      const bool has_length = is_among({kWork, kRealWork, kIntegerWork});
      cells.push_back({has_length ? Cell::kWork : Cell::kSpace, storage,
                       Wide(one.value, 1, storage == integer ? -99 : NAN)});
      // Releases of the reference differ in what an empty problem needs.
      if (has_length)
        add(Cell::kLwork, one.value, {is_empty || !one.mistakes.empty() ? 0 : one.value - 1, -2});
    }
  }
  if (cells.size() < routine.parameters.size()) add(Cell::kInfo, -99, {});
  return cells;
}

// Unless it `may_write`, a call can change only work and info.
void LapackTrial::invoke(const Declared& routine, Cells& cells, const Conditions& conditions,
                         bool may_write) {
  last_call_ = routine.name;
  ASSERT_EQ(cells.size(), routine.parameters.size()) << last_call_;
  std::deque<Memory> memory;
  std::vector<void*> addresses;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const Cell& cell = cells[at];
    const auto [is_const, bytes] = routine.parameters[at];
    ASSERT_EQ(bytes, cell.role == Cell::kLetter ? 1 : kDeclaredBytes[cell.storage])
        << routine.name << " has another type for parameter " << at + 1;
    last_call_ += ' ' + (cell.role == Cell::kLetter ? std::string(1, char(cell.number()))
                         : cell.role == Cell::kNumber || cell.role == Cell::kLwork
                             ? std::to_string(cell.number())
                             : "*");
    kPlace[cell.storage](memory, cell.values, cell.ld,
                         cell.argument != nullptr ? cell.argument->part : Part(),
                         conditions.placement);
    const bool is_input = is_const || (!may_write && cell.role == Cell::kArray);
    addresses.push_back(const_cast<void*>(std::visit(
        [&](const auto& x) -> const void* { return is_input ? x.read_only() : x.data(); },
        memory.back())));
  }
  last_call_ += ", on " + std::to_string(conditions.threads) + " threads";
  kerf_set_num_threads(conditions.threads);
  int raised = 0;
  conditions.around([&] {
    std::feclearexcept(FE_ALL_EXCEPT);
    returned = routine.invoke(routine.function, addresses.data());
    raised = std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
  });
  if (exponent == 0 && !has(Data::kNan) && !has(Data::kInfinite))
    expect(raised == 0, "no invalid, overflow or divide-by-zero flag is raised", raised);
  const bool had_failed = testing::Test::HasFailure();
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (routine.parameters[at].is_const) continue;
    std::visit(
        [&](const auto& x) {
          std::ranges::copy(x.result().elements, cells[at].values.elements.data());
        },
        memory[at]);
  }
  expect(had_failed || !testing::Test::HasFailure(), "the padding is left alone");
}

void LapackTrial::query_lwork(const Declared& routine, Cells& cells, const Conditions& conditions) {
  const auto at = std::ranges::find(cells, Cell::kWork, &Cell::role) - cells.begin();
  if (at == std::ssize(cells)) return;
  Cells query = cells;
  query[at].set(0);
  query[at + 1].set(-1);
  invoke(routine, query, conditions, false);
  const Index lwork = query[at].number();
  expect(query.back().number() == 0 && lwork > cells[at + 1].mistakes[0],
         "a query succeeds, and asks for enough", lwork);
  cells[at].values = Wide(max(1, lwork), 1, NAN);
  cells[at + 1].set(lwork);
}

// Each mistake is made alone, and then with all that can follow it.
void LapackTrial::try_mistakes(const Declared& routine, const Cells& cells,
                               const Conditions& conditions) {
  const std::string name = bench::in_capitals(plain_name(routine));
  for (Index at = 0; at < std::ssize(cells); ++at) {
    for (const Index mistake : cells[at].mistakes) {
      for (const Index end : {at, std::ssize(cells)}) {
        Cells wrong = cells;
        wrong[at].set(mistake);
        for (Index later = at + 1; later < end; ++later)
          if (!wrong[later].mistakes.empty()) wrong[later].set(wrong[later].mistakes[0]);
        invoke(routine, wrong, conditions, false);
        EXPECT_EQ(take_rejections(), name + ' ' + std::to_string(at + 1)) << last_call_;
        expect(wrong.back().role != Cell::kInfo || wrong.back().number() == -at - 1,
               "info is minus the position", at + 1);
      }
    }
  }
}

// Puts a NaN or an Inf in the first output matrix. Returns whether a result must then be NaN.
bool LapackTrial::spoil(const Declared& routine, const std::vector<Argument>& arguments) {
  std::size_t at = 0;
  for (const Argument& one : arguments) {
    if (one.kind == Argument::kMatrix && !routine.parameters[at].is_const) {
      const Index i = below(one.array->rows), j = one_in(3) ? i : below(one.array->columns);
      if (j >= one.array->columns || one.array->rows == 0 || (one.part && !one.part(i, j)))
        return false;
      const bool was_all_read = !has_nan(*one.array);
      (*one.array)(i, j).real(has(Data::kNan) ? NAN : pick({INFINITY, -INFINITY}));
      return was_all_read && has(Data::kNan);
    }
    at += one.kind == Argument::kMatrix ? 2 : 1;
  }
  return false;
}

Index LapackTrial::call(const Forms& forms, const std::vector<Argument>& arguments) {
  const bool needs_nan =
      (has(Data::kNan) || has(Data::kInfinite)) && spoil(forms[type_], arguments);
  take_rejections();
  Cells first;
  double first_returned = 0;
  for (const Conditions& conditions : setup_.conditions) {
    const Declared& routine = forms[type_ + 4 * conditions.wide_integers];
    Cells cells = cells_of(routine, arguments, conditions);
    // The reference's larfb, laswp and norms check nothing.
    if (setup_.with_mistakes &&
        (cells.back().role == Cell::kInfo || std::strstr(routine.name, "lasr")))
      try_mistakes(routine, cells, conditions);
    if (conditions.queries_lwork) query_lwork(routine, cells, conditions);
    invoke(routine, cells, conditions, true);
    expect(take_rejections().empty(), "a valid call is accepted");
    for (Index at = 0; at < std::ssize(cells); ++at) {
      if (cells[at].role == Cell::kWork && cells.back().number() == 0)
        expect(cells[at].values(0, 0).real() > static_cast<double>(cells[at + 1].mistakes[0]),
               "work[0] is left as a valid lwork");
      if (!first.empty() && (cells[at].role == Cell::kArray || cells[at].role == Cell::kInfo) &&
          !routine.parameters[at].is_const)
        expect(same_bits(cells[at].values, first[at].values),
               "a parameter has the bits that the first call gave it", at + 1);
    }
    if (is_judged()) record(routine, cells_of(routine, arguments, conditions), cells);
    if (first.empty()) {
      first = std::move(cells);
      first_returned = returned;
    }
    expect(same_bits(Wide(1, 1, returned), Wide(1, 1, first_returned)),
           "the value has the same bits");
  }
  const Index info = first.back().role == Cell::kInfo ? first.back().number() : 0;
  bool shows_nan = false;
  for (std::size_t at = 0; at < first.size(); ++at) {
    if (first[at].role != Cell::kArray || forms[type_].parameters[at].is_const) continue;
    shows_nan |= needs_nan && has_nan(first[at].values);
    *first[at].argument->array = std::move(first[at].values);
  }
  expect(shows_nan == needs_nan, "a NaN reaches the result");
  return info;
}

void LapackTrial::record(const Declared& routine, const Cells& before, const Cells& after) {
  recorded_call_ = {bench::find_routine(plain_name(routine)), true};
  recorded_arrays_ = {{"R", Wide(1, 1, returned)}};
  const std::vector<bench::Parameter>& parameters = recorded_call_.routine->parameters;
  ASSERT_EQ(parameters.size(), after.size()) << last_call_;
  for (std::size_t at = 0; at < after.size(); ++at) {
    const bool is_array = parameters[at].kind == bench::Parameter::kArray;
    const bool is_cell_of_array = after[at].role == Cell::kArray;
    recorded_call_.values.push_back(is_array || is_cell_of_array ? 0 : after[at].number());
    if (!is_cell_of_array) continue;
    recorded_arrays_[std::string(parameters[at].name)] = before[at].values;
    recorded_arrays_[bench::in_capitals(parameters[at].name)] = after[at].values;
  }
}

void LapackTrial::expect_equations(const std::map<std::string, Wide>& restated,
                                   std::string routine) {
  for (const auto& [name, values] : restated) recorded_arrays_.at(name) = values;
  bench::Arrays arrays;
  for (const auto& [name, values] : recorded_arrays_) {
    // The equations read a vector as a row.
    const auto element = [&x = values](Index i, Index j) {
      return x.columns == 1 ? x(i + j, 0) : x(i, j);
    };
    arrays[name] = {values.rows, values.columns, element};
  }
  if (routine.empty()) routine = recorded_call_.routine->name.substr(1);
  // Subnormal entries have the same errors however small they are.
  const double size = setup_.scale == Scale::kSubnormal ? largest(recorded_arrays_.at("a")) : 1;
  const std::string fault = bench::fault_in_equations(routine, recorded_call_, arrays,
                                                      epsilon() / std::clamp(size, 0x1p-10, 1.0));
  expect(fault.empty(), fault.c_str());
}

// Subnormal entries have lost 6 bits before the call.
double LapackTrial::epsilon() const {
  return (is_single() ? FLT_EPSILON : DBL_EPSILON) * (setup_.scale == Scale::kSubnormal ? 64 : 1);
}

double LapackTrial::tolerance() const {
  return 4 * static_cast<double>(max(max(m, n), k) + 4) * epsilon();
}

void LapackTrial::expect_close(const char* what, const Wide& got, const Wide& wanted,
                               double magnitude) {
  ASSERT_EQ(std::pair(got.rows, got.columns), std::pair(wanted.rows, wanted.columns)) << what;
  const double bound = tolerance() * std::max(magnitude, largest(wanted));
  for (Index at = 0; at < std::ssize(got.elements); ++at) {
    const Z error = got.elements[at] - wanted.elements[at];
    if (std::abs(error.real()) <= bound && std::abs(error.imag()) <= bound && bound < INFINITY)
      continue;
    const auto message = testing::Message()
                         << what << ": (" << at % got.rows << ", " << at / got.rows << ") is "
                         << got.elements[at] << " against " << wanted.elements[at];
    return expect(false, message.GetString().c_str());
  }
}

void LapackTrial::expect(bool holds, const char* what, Index where) {
  EXPECT_TRUE(holds) << what << (where == -1 ? "" : " [" + std::to_string(where) + "]")
                     << "\nafter " << last_call_ << "; size " << setup_.size << ", others "
                     << setup_.others << ", seed " << setup_.seed << ", data "
                     << static_cast<int>(setup_.data) << ", scaled by 2^" << exponent;
}

}  // namespace kerf::test
