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

void reject(const char* routine, const char* parameters, Fault fault) {
  const int position = position_of(parameters, fault);
  const bool has_wide_integers = std::strstr(routine, "_64") != nullptr;
  if (std::string_view(routine).starts_with("cblas_")) {
    // While this is set, netlib's handlers swap the positions of row-major arguments.
    __atomic_store_n(&RowMajorStrg, 0, __ATOMIC_RELAXED);
    if (has_wide_integers) return cblas_xerbla_64(position, routine, "%s\n", fault->sentence);
    return call_cblas_handler(reinterpret_cast<void (*)()>(cblas_xerbla), position, routine,
                              fault->sentence);
  }
  // In capitals, and padded to six letters: some handlers read that many, whatever the length.
  char name[16] = "      ";
  std::size_t length = 0;
  for (; routine[length] != '_'; ++length)
    name[length] =
        static_cast<char>(routine[length] - (std::islower(routine[length]) ? 'a' - 'A' : 0));
  if (const std::int64_t wide = position; has_wide_integers)
    return xerbla_64_(name, &wide, std::strlen(name));
  xerbla_(name, &position, std::strlen(name));
}

}  // namespace kerf
