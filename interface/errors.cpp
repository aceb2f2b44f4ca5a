#include "interface/errors.h"

#include <cctype>
#include <cstdint>
#include <cstring>

#include "interface/xerbla.h"

int RowMajorStrg = 0;

namespace kerf {
namespace {

// From 1.
int position_of(const char* sentence, const char* parameters) {
  const std::size_t length = std::strcspn(sentence, " ");
  for (int position = 1; *parameters != '\0'; ++position) {
    const std::size_t word = std::strcspn(parameters, ",");
    if (word == length && std::strncmp(parameters, sentence, length) == 0) return position;
    parameters += word + std::strspn(parameters + word, ", ");
  }
  return 0;
}

}  // namespace

void reject(const Routine& routine, Fault fault) {
  const int position = position_of(fault.sentence, routine.parameters);
  if (!routine.is_fortran) {
    // While this is set, netlib's handlers swap the positions of row-major arguments.
    __atomic_store_n(&RowMajorStrg, 0, __ATOMIC_RELAXED);
    cblas_xerbla(position, routine.name, "%s\n", fault.sentence);
    return;
  }
  // In capitals, and padded to six letters: some handlers read that many, whatever the length.
  char name[16] = "      ";
  std::size_t length = 0;
  for (; routine.name[length] != '_'; ++length)
    name[length] = static_cast<char>(routine.name[length] -
                                     (std::islower(routine.name[length]) ? 'a' - 'A' : 0));
  const std::int64_t wide_position = position;  // Reads right as an integer of either size.
  xerbla_(name, reinterpret_cast<const int*>(&wide_position), std::strlen(name));
}

}  // namespace kerf
