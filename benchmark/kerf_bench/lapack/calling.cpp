// The part of a Binding that only LAPACK needs: integer arrays, workspace, and fresh inputs.
#include <chrono>
#include <cstring>

#include "../binding.h"
#include "lapack.h"

namespace kerf::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// No name tells for certain, so the library is shown a 1 × 1 matrix, and writes its pivot.
bool has_wide_pivots(void* library, const Routine& routine) {
  void* getrf = find_symbol(library, routine.name.substr(0, 1) + "getrf_");
  if (getrf == nullptr) return false;
  Index one = 1, pivot = -1, info = 0;
  Number matrix;
  store(1, reinterpret_cast<std::byte*>(&matrix), routine.element);
  using Getrf = void(Index*, Index*, Number*, Index*, Index*, Index*);
  reinterpret_cast<Getrf*>(getrf)(&one, &one, &matrix, &one, &pivot, &info);
  return pivot == 1;
}

// What two readings of the clock show with nothing between them, when nothing interrupts.
Seconds empty_interval() {
  constexpr int kBatches = 20, kReadings = 200;
  Seconds least = Seconds::max();
  for (int batch = 0; batch < kBatches; ++batch) {
    Seconds sum{};
    for (int reading = 0; reading < kReadings; ++reading) {
      const auto start = Clock::now();
      sum += Clock::now() - start;
    }
    least = std::min(least, sum / kReadings);
  }
  return least;
}

}  // namespace

// In the shared memory they are doubles, which suit libraries of either width.
void Binding::hold_integer_arrays(void* library) {
  const Routine& routine = *call_.routine;
  if ((routine.has("ipiv") || routine.has("jpvt") || routine.has("isuppz")) &&
      has_wide_pivots(library, routine))
    integer_bytes_ = sizeof(Index);
  for (const Operand& array : operands_.arrays) {
    if (!array.is("index")) continue;
    auto* held = static_cast<std::byte*>(hold((array.columns + 1) * Index(sizeof(Index))));
    for (Index j = 0; j < array.columns; ++j) {
      const Number shared = load(memory_ + array.byte_of(0, 0, j), array.element);
      const Index value = array.is_output ? -1 : Index(shared.real());
      std::memcpy(held + j * integer_bytes_, &value, integer_bytes_);
    }
    call_.set(array.name, reinterpret_cast<Index>(held));
    if (array.is_output) integer_outputs_.emplace_back(&array, held);
  }
  free_every_column();
}

// jpvt is an input too: a column whose element is not 0 takes no part in the pivoting.
void Binding::free_every_column() {
  for (const auto& [array, held] : integer_outputs_)
    if (array->name == "jpvt") std::memset(held, 0, array->columns * integer_bytes_);
}

void Binding::share_integer_outputs() {
  for (const auto& [array, held] : integer_outputs_)
    for (Index j = 0; j < array->columns; ++j) {
      std::int32_t value = 0;
      std::memcpy(&value, held + j * integer_bytes_, sizeof value);
      store(value, memory_ + array->byte_of(0, 0, j), array->element);
    }
}

// A traced lwork is what suited Kerf, and could hold another library to its unblocked code.
void Binding::provide_workspace() {
  const Routine& routine = *call_.routine;
  const auto pass_to = [&](const std::string& name, void* address) {
    if (routine.has(name))
      arguments_.words.at(routine.find(name)) = reinterpret_cast<std::intptr_t>(address);
  };
  // No query tells the length of the SVD's rwork and iwork, or of heev's rwork. These are enough.
  const Index least = call_.size("least"), most = call_.size("most");
  const bool has_squares = routine.name.ends_with("gesdd") && call_.get("jobz") != 'N';
  const Index untold =
      8 * (least + call_.get("n")) + (has_squares ? least * (5 * least + 2 * most) : 0);
  const Element real{routine.element.is_double}, integer{.narrow = Element::kInt32};
  const struct {
    std::string name;
    Element element;
    Index least;
    void* answer;
  } arrays[] = {{"work", routine.element, least_lwork(call_), hold(sizeof(Number))},
                {"rwork", real, untold, hold(sizeof(Number))},
                {"iwork", integer, 8 * least, hold(sizeof(Number))}};
  for (const auto& array : arrays) {
    pass_to(array.name, array.answer);
    pass_to("l" + array.name, hold_integer(-1));
  }
  call_once();
  for (const auto& array : arrays) {
    if (!routine.has(array.name)) continue;
    const double asked = load(static_cast<std::byte*>(array.answer), array.element).real();
    const Index length = std::max(array.least, asked > 0 && asked < 0x1p31 ? Index(asked) : 0);
    // An integer may have 64 bits.
    pass_to(array.name, hold(length * std::max<Index>(array.element.bytes(), sizeof(Index))));
    pass_to("l" + array.name, hold_integer(length));
  }
}

double Binding::time_on_fresh_inputs(Index calls) {
  static const Seconds overhead = empty_interval();
  Seconds sum{};
  for (Index made = 0; made < calls; ++made) {
    for (const Operand& array : operands_.arrays) {
      if (!array.is_output || array.ld_name.empty()) continue;
      for (Index j = 0; j < array.columns; ++j) {
        std::byte* column = memory_ + array.byte_of(0, 0, j);
        std::memcpy(column, column + operands_.originals, array.rows * array.element.bytes());
      }
    }
    free_every_column();
    const auto start = Clock::now();
    call_once();
    sum += Clock::now() - start - overhead;
  }
  // A call that the clock cannot see still took time.
  return std::max(sum.count(), 1e-9 * double(calls));
}

}  // namespace kerf::bench
