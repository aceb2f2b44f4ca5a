// A call made ready for one loaded library, under whichever name and convention that has for it.
#pragma once

#include <array>

#include "data.h"

namespace kerf::bench {

// With or without the prefix and the suffixes of pip's OpenBLAS and other 64-bit builds; or null.
void* find_symbol(void* library, const std::string& name);

// One signature serves every routine. On x86-64 and AArch64, integers and addresses travel as
// 64-bit words, and real scalars apart from them in the first floating-point registers. As both are
// little-endian, a 64-bit integer reads as a 32-bit one too, by value or by address.
class Binding {
 public:
  static constexpr int kMostWords = 26;
  struct Arguments {
    std::array<std::intptr_t, kMostWords> words{};
    std::array<double, 2> reals{};
  };

  Binding(void* library, const Operands& operands, std::byte* memory, Purpose purpose);
  Binding(const Binding&) = delete;

  bool is_found() const { return function_ != nullptr; }
  // Once, with a function's value stored as the operand r.
  void call_and_keep_result();
  // The seconds that so many calls take, each on inputs that are fit for it.
  double time(Index calls);

 private:
  void repeat(Index calls);
  void call_once() const;
  void resolve(void* library);
  bool make_column_major();
  bool pack_operands(void* library);
  void pass(const Parameter& parameter, Purpose purpose);
  void pass_word(std::intptr_t word) { arguments_.words.at(word_count_++) = word; }
  void pass_address(const void* address) { pass_word(reinterpret_cast<std::intptr_t>(address)); }
  void* hold(Index bytes);
  void* hold_integer(Index value) { return new (hold(sizeof value)) Index(value); }

  // In lapack/calling.cpp.
  void hold_integer_arrays(void* library);
  void free_every_column();
  void share_integer_outputs();
  void provide_workspace();
  double time_on_fresh_inputs(Index calls);

  const Operands& operands_;
  std::byte* memory_;
  Call call_;  // As it is made, with the address of each array for its value.
  void* function_ = nullptr;
  Arguments arguments_;
  int word_count_ = 0, real_count_ = 0;
  std::vector<std::vector<std::byte>> held_;
  Index integer_bytes_ = 4;
  std::vector<std::pair<const Operand*, std::byte*>> integer_outputs_;
};

}  // namespace kerf::bench
