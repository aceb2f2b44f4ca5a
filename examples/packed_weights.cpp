// A linear layer, y = x W, whose weights are packed once and then used for batches of any size.
#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

namespace {

class Linear {
 public:
  // `weights` is row-major, inputs × outputs. It is not needed afterwards.
  Linear(const std::vector<float>& weights, int inputs, int outputs)
      : inputs_(inputs), outputs_(outputs) {
    const std::size_t bytes = cblas_sgemm_pack_get_size(CblasBMatrix, 1, outputs, inputs);
    packed_.resize((bytes + sizeof(float) - 1) / sizeof(float));
    cblas_sgemm_pack(CblasRowMajor, CblasBMatrix, CblasNoTrans, 1, outputs, inputs, /*alpha=*/1,
                     weights.data(), outputs, packed_.data());
  }

  // `x` has one row for each token. Several threads may call this at once.
  std::vector<float> operator()(const float* x, int tokens) const {
    std::vector<float> y(static_cast<std::size_t>(tokens) * outputs_);
    cblas_sgemm_compute(CblasRowMajor, CblasNoTrans, CblasPacked, tokens, outputs_, inputs_, x,
                        inputs_, packed_.data(), /*ldb=*/0, /*beta=*/0, y.data(), outputs_);
    return y;
  }

 private:
  int inputs_, outputs_;
  std::vector<float> packed_;
};

std::vector<float> made_up(int count) {
  std::vector<float> numbers(count);
  for (int i = 0; i < count; ++i) numbers[i] = std::sin(static_cast<float>(i));
  return numbers;
}

}  // namespace

int main() {
  constexpr int kInputs = 300, kOutputs = 200, kTokens = 50;
  const std::vector<float> weights = made_up(kInputs * kOutputs), x = made_up(kTokens * kInputs);
  const Linear layer(weights, kInputs, kOutputs);
  const std::vector<float> batch = layer(x.data(), kTokens);

  bool is_right = true, is_same = true;
  for (int token = 0; token < kTokens; ++token) {
    const float *in = &x[token * kInputs], *out = &batch[token * kOutputs];
    for (int j = 0; j < kOutputs; ++j) {
      double sum = 0;
      for (int i = 0; i < kInputs; ++i) sum += double{in[i]} * weights[i * kOutputs + j];
      is_right = is_right && std::abs(out[j] - sum) < 1e-3;
    }
    // Kerf promises that a token gives the same bits alone as it does in any batch.
    const std::vector<float> alone = layer(in, 1);
    is_same = is_same && std::equal(alone.begin(), alone.end(), out);
  }
  std::printf("Matches a plain loop: %s\n", is_right ? "yes" : "no");
  std::printf("Same bits alone and in a batch: %s\n", is_same ? "yes" : "no");
  return is_right && is_same ? 0 : 1;
}
