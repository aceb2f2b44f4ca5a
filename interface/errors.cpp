#include "interface/errors.h"

#include <cctype>
#include <cstdint>
#include <cstring>

#include "driver/runtime/host/host.h"
#include "interface/host/xerbla.h"

int RowMajorStrg = 0, CBLAS_CallFromC = 0;

namespace kerf {

void call_cblas_handler(void (*handler)(), int position, const char* routine, const char* cause) {
  if (Host::now().cblas_xerbla_is_mkls)  // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage)
    return reinterpret_cast<void (*)(const char*, Index)>(handler)(routine, position);
  reinterpret_cast<decltype(&cblas_xerbla_64)>(handler)(position, routine, "%s\n", cause);
}

void reject(const Routine& routine, const char* parameters, Fault fault) {
  const int position = position_of(parameters, fault);
  if (!routine.is_fortran) {
    // While this is set, netlib's handlers swap the positions of row-major arguments.
    __atomic_store_n(&RowMajorStrg, 0, __ATOMIC_RELAXED);
    if (routine.has_wide_integers)
      return cblas_xerbla_64(position, routine.name, "%s\n", fault->sentence);
    return call_cblas_handler(reinterpret_cast<void (*)()>(cblas_xerbla), position, routine.name,
                              fault->sentence);
  }
  // In capitals, and padded to six letters: some handlers read that many, whatever the length.
  char name[16] = "      ";
  std::size_t length = 0;
  for (; routine.name[length] != '_'; ++length)
    name[length] = static_cast<char>(routine.name[length] -
                                     (std::islower(routine.name[length]) ? 'a' - 'A' : 0));
  if (const std::int64_t wide = position; routine.has_wide_integers)
    return xerbla_64_(name, &wide, std::strlen(name));
  xerbla_(name, &position, std::strlen(name));
}

}  // namespace kerf
