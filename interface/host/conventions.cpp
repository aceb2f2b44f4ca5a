#include "interface/host/conventions.h"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

#include <algorithm>
#include <string_view>

#include "driver/runtime/host/host.h"

namespace kerf {
namespace {

// Each question is harmless in every convention. A small number in 64 bits is the same in 32.
using Int = std::int64_t;
constexpr Int kZero = 0, kOne = 1;
// To a provider with 64-bit integers this is negative, and so a size that means nothing to do.
constexpr Int kOneInTheLowHalf = 1 - (Int{1} << 32);

enum class Integers { kUnknown, k32, k64 };

// `works(n)` tells whether a routine has done something on a vector of that size.
template <class Works>
Integers integers_by_size(Works works) {
  if (!works(kOne)) return Integers::kUnknown;
  return works(kOneInTheLowHalf) ? Integers::k32 : Integers::k64;
}

// A library that has a BLAS inside it may have only the few routines that it uses.
Integers integers_of(const Library& provider, bool prefers_c) {
  using Words = const Int*;
  const auto c_copy = provider.find<void(Int, const void*, Int, void*, Int)>("cblas_dcopy");
  // As a float too, this is not zero.
  constexpr double kX = 1.1;
  const auto copies_in_c = [=](Int n) {
    Int y = 0;
    c_copy(n, &kX, 1, &y, 1);
    return y != 0;
  };
  if (prefers_c && c_copy != nullptr) return integers_by_size(copies_in_c);
  if (const auto ilaver = provider.find<void(Int*, Int*, Int*)>("ilaver_")) {
    Int major = -1, minor = -1, patch = -1;
    ilaver(&major, &minor, &patch);
    if (major != -1) return major < 0 ? Integers::k32 : Integers::k64;
  }
  if (const auto amax = provider.find<int(Words, const double*, Words)>("idamax_"))
    return integers_by_size([=](Int n) { return amax(&n, &kX, &kOne) == 1; });
  for (const char* name : {"dcopy_", "scopy_"}) {
    if (const auto copy = provider.find<void(Words, const void*, Words, void*, Words)>(name)) {
      return integers_by_size([=](Int n) {
        Int y = 0;
        copy(&n, &kX, &kOne, &y, &kOne);
        return y != 0;
      });
    }
  }
  return c_copy != nullptr ? integers_by_size(copies_in_c) : Integers::kUnknown;
}

// The low half of the double 4, or 2, is 0 as a float.
bool returns_floats(const Library& provider) {
  using Dot = float(const Int*, const float*, const Int*, const float*, const Int*);
  constexpr float kTwo = 2;
  for (const char* name : {"sdot_", "sdot_64_"})
    if (Dot* dot = provider.find<Dot>(name)) return dot(&kOne, &kTwo, &kOne, &kTwo, &kOne) == 4;
  for (const char* name : {"slamch_", "slamch_64_"})
    if (const auto lamch = provider.find<float(const char*, std::size_t)>(name))
      return lamch("Base", 4) == 2;
  return false;
}

// The first argument is either a negative size, or the place for a sum of no terms.
bool returns_in_registers(void* complex_dot) {
  using Dot = void(Int*, const Int*, const Int*, const Int*, const Int*, const Int*);
  Int first[] = {-1, -1};
  reinterpret_cast<Dot*>(complex_dot)(first, &kZero, &kZero, &kZero, &kZero, &kZero);
  return first[0] == -1;
}

bool has_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [=](auto part) { return name.find(part) != name.npos; });
}

// But for the size of the integers.
bool has_kerfs_signature(const Binding& binding) {
  const std::string_view name = binding.name->text.get();
  if (name.starts_with("scipy_")) return true;
  const NameKind kind = *binding.name->kind.get();
  // Any other library may mean something else by the name.
  if (kind < NameKind::kHandler && !is_a_blas(binding.provider)) return false;
  // These are OpenBLAS's. AOCL has other parameters under the same names.
  if (has_any(name, {"matcopy", "geadd"}))
    return binding.provider.find("openblas_get_config") != nullptr ||
           binding.provider.find("openblas_get_config64_") != nullptr;
  if (kind == NameKind::kReturnsFloat) return returns_floats(binding.provider);
  return kind != NameKind::kReturnsComplex || returns_in_registers(binding.function);
}

// For bf16, fp16 and int8. Of these Kerf uses only Arm's byte dots, at an unmeasured speed.
bool has_a_faster_unit() {
#ifdef __x86_64__
  constexpr unsigned kAmx = 1 << 24;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
  return (edx & kAmx) != 0;
#else
  constexpr unsigned kByteDots = 1 << 20, kInt8Matrices = 1 << 13, kBfloat16 = 1 << 14;
  return (getauxval(AT_HWCAP) & kByteDots) != 0 ||
         (getauxval(AT_HWCAP2) & (kInt8Matrices | kBfloat16)) != 0;
#endif
}

bool stands_aside(const Binding& binding, Switch state) {
  const std::string_view name = binding.name->text.get();
  const NameKind kind = *binding.name->kind.get();
  if (state == Switch::kDisabled || kind == NameKind::kProvidersOwn) return true;
  if (kind == NameKind::kHandler && !is_a_blas(binding.provider)) return true;
  if (has_any(name, {"gemm_bf16", "gemm_f16", "gemm_s8", "sbgemm", "shgemm"}) &&
      has_a_faster_unit())
    return true;
  // Only its packer can read a packed buffer, so these never change hands.
  if (has_any(name, {"_pack", "_compute"}))
    return binding.kerf_came_late && !binding.is_beside_kerf;
  return state == Switch::kOff;
}

}  // namespace

void* choose_target(const Binding& binding, Switch state) {
  const bool aside = binding.function != nullptr && stands_aside(binding, state);
  // A caller that was built for Kerf has its signatures, and only the provider's integers.
  if (binding.is_beside_kerf ? aside && has_kerfs_signature(binding)
                             : aside || !has_kerfs_signature(binding))
    return binding.function;
  void *own = binding.name->own.get(), *wide = binding.name->wide.get();
  if (own == wide || !is_a_blas(binding.provider)) return own;
  const Integers integers = integers_of(
      binding.provider, std::string_view(binding.name->text.get()).starts_with("cblas_"));
  if (integers == Integers::k64) return wide;
  return integers == Integers::k32 || binding.is_beside_kerf ? own : binding.function;
}

}  // namespace kerf
