#include "test/support/narrow_call.h"

#include <optional>

#include "kernel/dots.h"

namespace kerf::test {
namespace {

int fraction_bits(Kind kind) { return kind == Kind::kBfloat16 ? 7 : 10; }
int bias(Kind kind) { return kind == Kind::kBfloat16 ? 127 : 15; }

std::uint16_t random_bits(Kind kind, Values values, std::minstd_rand& random) {
  const unsigned drawn = random() >> 4;
  if (kind == Kind::kInt8) return drawn & 0xff;
  const unsigned one = 1 << fraction_bits(kind), sign = drawn & 0x8000;
  if (values == Values::kRough)
    return sign | ((bias(kind) - 8) * one + (drawn >> 16) * 7 % (8 * one));
  const unsigned wholes[] = {0, bias(kind) * one, (bias(kind) + 1) * one,
                             (bias(kind) + 1) * one + one / 2};
  return sign | wholes[drawn % 4];
}

template <class To, class From>
Dense<To> cast(const Dense<From>& x) {
  Dense<To> result(x.rows, x.columns);
  std::ranges::transform(x.elements, result.elements.begin(), [](From e) { return To(e); });
  return result;
}

// An operand as the call takes it: fenced, and perhaps packed into exactly the advertised size.
template <class T>
class Input {
 public:
  Input(const NarrowCall& g, CBLAS_IDENTIFIER which, const Dense<std::uint16_t>& bits)
      : trans(which == CblasAMatrix ? g.transa() : g.transb()),
        plain_(cast<T>(bits), g.by_columns(CBLAS_TRANSPOSE(trans)), g.spare, g.placement) {
    data = plain_.read_only(), ld = plain_.ld();
    if (!(which == CblasAMatrix ? g.packs_a : g.packs_b)) return;
    const auto pack_by = [&](auto get_size, auto pack) {
      packed_.emplace(get_size(which, g.m, g.n, g.k), true, g.placement.gap * sizeof(T));
      pack(g.layout(), which, CBLAS_TRANSPOSE(trans), g.m, g.n, g.k, data, ld,
           reinterpret_cast<T*>(packed_->writable()));
      data = reinterpret_cast<const T*>(packed_->read_only()), ld = 0, trans = CblasPacked;
    };
    if constexpr (sizeof(T) == 1) {
      pack_by(cblas_gemm_s8u8s32_pack_get_size, cblas_gemm_s8u8s32_pack);
    } else if (g.kind == Kind::kBfloat16) {
      pack_by(cblas_gemm_bf16bf16f32_pack_get_size, cblas_gemm_bf16bf16f32_pack);
    } else {
      pack_by(cblas_gemm_f16f16f32_pack_get_size, cblas_gemm_f16f16f32_pack);
    }
  }

  const T* data;
  int ld, trans;

 private:
  Fenced<T> plain_;
  std::optional<Fence> packed_;
};

Dense<double> run_floats(const NarrowCall& g, const NarrowData& data) {
  const Input<std::uint16_t> a(g, CblasAMatrix, data.a), b(g, CblasBMatrix, data.b);
  const Fenced<float> c(cast<float>(data.c), g.by_columns(), g.spare, g.placement);
  const auto call = [&](auto gemm, auto transa, auto transb) {
    const auto alpha = float(g.alpha), beta = float(g.beta);
    g.around([&] {
      gemm(g.layout(), transa, transb, g.m, g.n, g.k, alpha, a.data, a.ld, b.data, b.ld, beta,
           c.data(), c.ld());
    });
  };
  const bool is_bfloat16 = g.kind == Kind::kBfloat16;
  if (g.packs_a || g.packs_b) {
    call(is_bfloat16 ? cblas_gemm_bf16bf16f32_compute : cblas_gemm_f16f16f32_compute, a.trans,
         b.trans);
  } else if (g.spare % 2 == 0) {
    call(is_bfloat16 ? cblas_gemm_bf16bf16f32 : cblas_gemm_f16f16f32, g.transa(), g.transb());
  } else {
    call(is_bfloat16 ? cblas_sbgemm : cblas_shgemm, g.transa(), g.transb());
  }
  return cast<double>(c.result());
}

Dense<double> run_integers(const NarrowCall& g, const NarrowData& data) {
  const Input<std::uint8_t> a(g, CblasAMatrix, data.a), b(g, CblasBMatrix, data.b);
  const Fenced<std::int32_t> c(cast<std::int32_t>(data.c), g.by_columns(), g.spare, g.placement);
  const Fenced<std::int32_t> co(data.co, true, 0, g.placement);
  const auto call = [&](auto gemm, auto transa, auto transb) {
    g.around([&] {
      gemm(g.layout(), transa, transb, g.offsetc, g.m, g.n, g.k, float(g.alpha), a.data, a.ld,
           std::int8_t(g.ao), b.data, b.ld, std::int8_t(g.bo), float(g.beta), c.data(), c.ld(),
           co.read_only());
    });
  };
  g.packs_a || g.packs_b ? call(cblas_gemm_s8u8s32_compute, a.trans, b.trans)
                         : call(cblas_gemm_s8u8s32, g.transa(), g.transb());
  return cast<double>(c.result());
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const NarrowCall& g) {
  return out << static_cast<const GemmCall&>(g) << ", kind " << int(g.kind) << ", packs "
             << g.packs_a << g.packs_b << ", offsets " << g.ao << " " << g.bo << " " << g.offsetc
             << ", seven bits " << g.has_seven_bits;
}

double value_of(Kind kind, std::uint16_t bits) {
  const int one = 1 << fraction_bits(kind), fraction = bits % one, exponent = (bits & 0x7fff) / one;
  const double size = exponent == 2 * bias(kind) + 1
                          ? (fraction == 0 ? INFINITY : NAN)
                          : std::ldexp(fraction + (exponent != 0 ? one : 0),
                                       std::max(exponent, 1) - bias(kind) - fraction_bits(kind));
  return bits >= 0x8000 ? -size : size;
}

NarrowData::NarrowData(const NarrowCall& g, Values values, unsigned seed)
    : a(g.m, g.k),
      b(g.k, g.n),
      co(g.offsetc == CblasColOffset   ? g.m
         : g.offsetc == CblasRowOffset ? g.n
                                       : 1,
         1) {
  std::minstd_rand random(seed);
  for (auto* x : {&a, &b})
    for (std::uint16_t& bits : x->elements) bits = random_bits(g.kind, values, random);
  if (g.kind == Kind::kInt8 && g.has_seven_bits)
    for (std::uint16_t& bits : (g.by_columns() ? b : a).elements) bits &= 0x7f;
  c = random_matrix<double>(g.m, g.n, Values::kExact, random);
  for (std::int32_t& offset : co.elements) offset = g.offsets_c ? int(random() % 2001) - 1000 : 0;
}

Dense<double> NarrowData::answer(const NarrowCall& g) const {
  const auto numbers = [&](const Dense<std::uint16_t>& x, bool is_signed, int offset) {
    Dense<double> result(x.rows, x.columns);
    std::ranges::transform(x.elements, result.elements.begin(), [&](std::uint16_t bits) {
      if (g.kind != Kind::kInt8) return value_of(g.kind, bits);
      return double(bits - (is_signed && bits >= 128 ? 256 : 0) + offset);
    });
    return result;
  };
  Dense<double> result = product<double>(g.alpha, numbers(a, g.by_columns(), g.ao),
                                         numbers(b, !g.by_columns(), g.bo), g.beta, c);
  for (Index j = 0; j < g.n && g.kind == Kind::kInt8; ++j)
    for (Index i = 0; i < g.m; ++i)
      result(i, j) = std::round(result(i, j) + co.elements[g.offsetc == CblasColOffset   ? i
                                                           : g.offsetc == CblasRowOffset ? j
                                                                                         : 0]);
  return result;
}

Dense<double> run(const NarrowCall& g, const NarrowData& data) {
  return (g.kind == Kind::kInt8 ? run_integers : run_floats)(g, data);
}

testing::AssertionResult is_right(const NarrowCall& g) {
  const NarrowData data(g, Values::kExact);
  return same_values(run(g, data), data.answer(g)) << " in " << g;
}

NarrowCall random_narrow_call(int m, int n, int k, std::minstd_rand& random) {
  const auto below = [&](int count) { return int(random() >> 8) % count; };
  const double alphas[] = {1, 1, 1, 1, 1, -2, 0.25, 0.25, 0}, betas[] = {0, 0, 1, 1, -0.5};
  NarrowCall g{{m,
                n,
                k,
                below(kForms),
                alphas[below(9)],
                betas[below(5)],
                below(4),
                {below(3) != 0, std::size_t(below(4) == 0 ? 1 : 0)}},
               kKinds[below(3)],
               below(3) == 0,
               below(4) == 0};
  g.has_seven_bits = below(2) == 0;
  if (below(2) == 0) return g;
  g.ao = below(2) * (below(256) - 128);
  g.bo = below(2) * (below(256) - 128);
  g.offsetc = CBLAS_OFFSET(CblasRowOffset + below(3));
  g.offsets_c = true;
  return g;
}

void with_and_without_dots(const std::function<void()>& body) {
#if defined KERF_X86 || defined KERF_ARM
  const std::string set = kerf_arch();
  const unsigned usable = set == "avx512" ? kByteDots | kBfloat16Dots
                          : set == "avx2" ? kVexByteDots
                          : set == "neon" ? kByteDots
                                          : 0;
  const unsigned chosen = chosen_dots, own = dots_of_this_cpu() & usable;
  if (std::getenv("KERF_TEST_REQUIRE_DOTS") != nullptr) {
    ASSERT_EQ(own, usable);
  }
  if (own != 0) {
    ASSERT_NE(chosen & own, 0);
    for (const unsigned dots : {0U, own}) {
      SCOPED_TRACE("dot instructions " + std::to_string(dots));
      chosen_dots = dots;
      if (!testing::Test::HasFailure()) body();
    }
    chosen_dots = chosen;
    return;
  }
#endif
  body();
}

}  // namespace kerf::test
