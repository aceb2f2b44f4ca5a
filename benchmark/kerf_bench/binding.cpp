#include "binding.h"

#include <dlfcn.h>

#include <chrono>
#include <cstring>
#include <utility>

#include "text.h"

namespace kerf::bench {
namespace {

template <class Result, std::size_t... kWord>
Result invoke(void* function, const Binding::Arguments& arguments, std::index_sequence<kWord...>) {
  using Function = Result(double, double, decltype(std::intptr_t(kWord))...);
  return reinterpret_cast<Function*>(function)(arguments.reals[0], arguments.reals[1],
                                               arguments.words[kWord]...);
}

// Passing no more words than the routine takes keeps the cost of a tiny call true.
template <int kWords = Binding::kMostWords>
void invoke_often(void* function, const Binding::Arguments& arguments, int words, Index calls) {
  if constexpr (kWords > 1)
    if (words < kWords) return invoke_often<kWords - 1>(function, arguments, words, calls);
  while (calls-- > 0) invoke<void>(function, arguments, std::make_index_sequence<kWords>());
}

bool is_group(const Routine& routine) { return routine.name.ends_with("_group"); }

bool is_complex_dot(const Routine& routine) {
  return routine.element.is_complex && routine.name.find("dot") != std::string::npos;
}

int cblas_value(const Parameter& flag, Index letter) {
  return letter == kPackedFlag ? 151 : flag.first_value + int(flag.letters.find(char(letter)));
}

}  // namespace

void* find_symbol(void* library, const std::string& name) {
  for (const char* prefix : {"", "scipy_"})
    for (const char* suffix : {"", "64_", "_64"})
      if (void* symbol = dlsym(library, (prefix + name + suffix).c_str())) return symbol;
  return nullptr;
}

Binding::Binding(void* library, const Operands& operands, std::byte* memory, Purpose purpose)
    : operands_(operands), memory_(memory), call_(operands.call) {
  const Routine& routine = *call_.routine;
  for (const Operand& array : operands.arrays) {
    std::byte* address = memory + array.start;
    if (is_group(routine)) {
      auto* list = static_cast<std::byte**>(hold(array.copies * Index(sizeof address)));
      for (Index copy = 0; copy < array.copies; ++copy)
        list[copy] = memory + array.byte_of(copy, 0, 0);
      address = reinterpret_cast<std::byte*>(list);
    }
    call_.set(array.name, reinterpret_cast<Index>(address));
  }
  resolve(library);
  if (is_found() && !pack_operands(library)) function_ = nullptr;
  if (!is_found()) return;
  if (routine.is_lapack) hold_integer_arrays(library);
  for (const Parameter& parameter : routine.parameters) pass(parameter, purpose);
  if (!call_.is_fortran && is_complex_dot(routine))
    pass_address(memory + operands.find("r")->start);
  // Fortran takes the length of each letter last.
  if (call_.is_fortran)
    for (auto letters = call_.flags().size() + routine.is_matrix_copy(); letters > 0; --letters)
      pass_word(1);
  if (routine.has("lwork")) provide_workspace();
}

void Binding::resolve(void* library) {
  const Routine& routine = *call_.routine;
  const std::string name = routine.name.substr(0, routine.name.find("_group"));
  void* in_c = find_symbol(library, "cblas_" + name + (is_complex_dot(routine) ? "_sub" : ""));
  for (const auto& [mkl, openblas] :
       {std::pair{"gemm_bf16bf16f32", "sbgemm"}, {"gemm_f16f16f32", "shgemm"}})
    if (in_c == nullptr && (name == mkl || name == openblas))
      in_c = find_symbol(library, std::string("cblas_") + (name == mkl ? openblas : mkl));
  void* in_fortran = name.find('_') == name.npos ? find_symbol(library, name + "_") : nullptr;
  // Fortran compilers disagree over how a complex function returns, so C is safer for those.
  const bool prefers_fortran = call_.is_fortran && !is_complex_dot(routine);
  call_.is_fortran =
      in_fortran != nullptr && (prefers_fortran || in_c == nullptr) && make_column_major();
  function_ = call_.is_fortran ? in_fortran : in_c;
}

// Fails where it would take a conjugate without a transpose, which Fortran cannot ask for.
bool Binding::make_column_major() {
  const Routine& routine = *call_.routine;
  if (call_.get("layout") != 'R' || routine.is_matrix_copy()) return true;
  const bool is_level2 = routine.has("incx"), is_hermitian = routine.name[1] == 'h';
  if (routine.transposition.empty() ||
      (is_level2 && routine.element.is_complex && (is_hermitian || call_.get("trans") == 'C')))
    return false;
  for (const std::string_view step : split(routine.transposition)) {
    const auto names = split(step, ":");
    Index& value = call_.values[routine.find(names[0])];
    if (names.size() == 2) {
      std::swap(value, call_.values[routine.find(names[1])]);
    } else if (step == "trans") {
      const Index transposed = is_hermitian || value == 'R' ? Index{'C'} : Index{'T'};
      value = value == 'T' || value == 'C' ? Index{'N'} : transposed;
    } else {
      const std::string_view letters = routine.parameters[routine.find(step)].letters;
      value = static_cast<unsigned char>(letters[value == letters[0] ? 1 : 0]);
    }
  }
  return true;
}

// Each library has its own size and format for a packed operand.
bool Binding::pack_operands(void* library) {
  const Routine& routine = *call_.routine;
  const std::string pack_name = routine.name.substr(0, routine.name.rfind('_')) + "_pack";
  const auto room_for = [&](Index identifier) -> Index {
    void* get_size = find_symbol(library, "cblas_" + pack_name + "_get_size");
    if (get_size == nullptr) return 0;
    const Arguments sizes{
        {identifier == 'A' ? 161 : 162, call_.get("m"), call_.get("n"), call_.get("k")}};
    return reinterpret_cast<Index>(
        hold(invoke<Index>(get_size, sizes, std::make_index_sequence<4>())));
  };
  if (routine.has("dest")) call_.set("dest", room_for(call_.get("identifier")));
  for (const std::string name : {"a", "b"}) {
    if (call_.get("trans" + name) != kPackedFlag) continue;
    const Operand& matrix = *operands_.find(name);
    Call call{find_routine(pack_name)};
    for (const Parameter& parameter : call.routine->parameters)
      call.values.push_back(call_.get(parameter.name));
    call.set("identifier", std::toupper(name[0]));
    call.set("trans", 'N');
    call.set("alpha", 1);
    call.set("ld", matrix.ld);
    Operands packing(call);
    packing.arrays[0].start = matrix.start;
    Binding packer(library, packing, memory_, Purpose::kCheck);
    if (!packer.is_found()) return false;
    packer.repeat(1);
    call_.set(name, packer.call_.get("dest"));
    std::ranges::move(packer.held_, std::back_inserter(held_));
  }
  return call_.get("dest", 1) != 0;
}

void Binding::pass(const Parameter& parameter, Purpose purpose) {
  const Routine& routine = *call_.routine;
  const bool is_layout = parameter.name == "layout";
  if (is_layout && call_.is_fortran && !routine.is_matrix_copy()) return;
  // A group is a batch of one group, whose arguments are arrays of one element.
  if (is_group(routine) && parameter.name == "batch_size") pass_word(1);
  const bool by_address = call_.is_fortran || (is_group(routine) && !is_layout);
  Index value = call_.get(parameter.name);
  if (parameter.kind == Parameter::kArray) return pass_word(value);
  if (parameter.kind == Parameter::kFlag && !call_.is_fortran)
    value = cblas_value(parameter, value);
  if (parameter.kind != Parameter::kScalar)
    return by_address ? pass_address(hold_integer(value)) : pass_word(value);
  const bool in_register = !by_address && !parameter.element.is_complex;
  void* place = in_register ? &arguments_.reals.at(real_count_++) : hold(sizeof(Number));
  store(scalar_value(call_, parameter.name, purpose), static_cast<std::byte*>(place),
        parameter.element);
  if (!in_register) pass_address(place);
}

void* Binding::hold(Index bytes) {
  constexpr Index kCacheLine = 64;
  std::byte* start = held_.emplace_back(bytes + kCacheLine).data();
  return start + (-reinterpret_cast<Index>(start) & (kCacheLine - 1));
}

void Binding::call_and_keep_result() {
  const Operand* result = operands_.find("r");
  if (result == nullptr || (is_complex_dot(*call_.routine) && !call_.is_fortran)) {
    call_once();
    return share_integer_outputs();
  }
  const auto as = [&]<class Result>(Result) {
    return Number(invoke<Result>(function_, arguments_, std::make_index_sequence<kMostWords>()));
  };
  const bool is_double = result->element.is_double, is_complex = result->element.is_complex;
  const Number value = result->is("index") ? as(0) - (call_.is_fortran ? 1.0 : 0.0)
                       : is_complex        ? (is_double ? as(Number()) : as(std::complex<float>()))
                                           : (is_double ? as(0.0) : as(0.0F));
  store(value, memory_ + result->start, result->element);
}

void Binding::call_once() const {
  invoke<void>(function_, arguments_, std::make_index_sequence<kMostWords>());
}

double Binding::time(Index calls) {
  // Neither swaps nor a call without work can spoil a matrix, which may take far longer to put
  // back.
  if (call_.routine->is_lapack && !call_.routine->has("k1") && call_.flops() > 0)
    return time_on_fresh_inputs(calls);
  const auto start = std::chrono::steady_clock::now();
  repeat(calls);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Binding::repeat(Index calls) {
  if (call_.routine->name.find("rot") == std::string::npos || call_.routine->has("n"))
    return invoke_often(function_, arguments_, word_count_, calls);
  // No data keeps the making of a rotation steady, so its three inputs are put back each time.
  std::byte* places[3];
  std::byte inputs[3][sizeof(Number)];
  for (int at = 0; at < 3; ++at)
    std::memcpy(inputs[at], places[at] = memory_ + operands_.arrays[at].start, sizeof(Number));
  while (calls-- > 0) {
    invoke<void>(function_, arguments_, std::make_index_sequence<5>());
    for (int at = 0; at < 3; ++at) std::memcpy(places[at], inputs[at], sizeof(Number));
  }
}

}  // namespace kerf::bench
