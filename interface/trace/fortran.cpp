#include "interface/trace/fortran.h"

namespace kerf {
namespace {

// As in flag_from_letter, any other letter gives the value after the last.
Index flag_of(const Notation& notation, char letter) {
  constexpr char kSmall = 'a' - 'A';
  std::size_t at = 0;
  for (; at < sizeof notation.letters && notation.letters[at] != '\0'; ++at)
    if (letter == notation.letters[at] || letter == (notation.letters[at] | kSmall)) break;
  return notation.detail + static_cast<Index>(at);
}

template <class V>
KERF_INLINE void read(const void* address, Argument& argument) {
  // The reference reads some only for some jobs, so those may be null.
  erase(address == nullptr ? V{} : *static_cast<const V*>(address), argument);
}

}  // namespace

template <class Int>
void read_fortran_arguments(const Notation* notations, const void* const* addresses,
                            std::size_t count, Argument* arguments) {
  for (std::size_t at = 0; at < count; ++at) {
    const Notation& notation = notations[at];
    const void* const address = addresses[at];
    Argument& argument = arguments[at];
    if (notation.kind == Notation::kHidden) {
      // As a plain address, it is the first member.
      erase(Integers{const_cast<void*>(address), sizeof(Int) == sizeof(Index)}, argument);
    } else if (notation.kind == Notation::kSize || notation.kind == Notation::kInteger) {
      notation.detail == 0 ? read<Int>(address, argument) : read<std::int8_t>(address, argument);
    } else if (notation.kind == Notation::kFlag) {
      argument.integer = flag_of(notation, *static_cast<const char*>(address));
    } else if (notation.kind == Notation::kSingle) {
      read<float>(address, argument);
    } else if (notation.kind == Notation::kDouble) {
      read<double>(address, argument);
    } else if (notation.kind == Notation::kComplex) {
      read<Complex<float>>(address, argument);
    } else {
      read<Complex<double>>(address, argument);
    }
  }
}

template void read_fortran_arguments<int>(const Notation*, const void* const*, std::size_t,
                                          Argument*);
template void read_fortran_arguments<Index>(const Notation*, const void* const*, std::size_t,
                                            Argument*);

}  // namespace kerf
