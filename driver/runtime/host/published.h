// A small value that one thread at a time writes, and any may read without a lock or a wait.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>

namespace kerf {

template <class T>
class Published {
 public:
  // False if it has never been written, or is being written now.
  bool read(T& value) const {
    const std::uint64_t version = version_.load(std::memory_order_acquire);
    for (std::size_t i = 0; i < std::size(words_); ++i) {
      const std::uint64_t word = words_[i].load(std::memory_order_acquire);
      std::memcpy(reinterpret_cast<char*>(&value) + i * sizeof word, &word, sizeof word);
    }
    return version != 0 && version % 2 == 0 && version == version_.load(std::memory_order_relaxed);
  }

  // The version is odd meanwhile. If a fork leaves it so, the next write mends it.
  void write(const T& value) {
    const std::uint64_t version = version_.fetch_or(1) | 1;
    const auto words = std::bit_cast<Words>(value);
    for (std::size_t i = 0; i < words.size(); ++i)
      words_[i].store(words[i], std::memory_order_release);
    version_.store(version + 1, std::memory_order_release);
  }

 private:
  using Words = std::array<std::uint64_t, sizeof(T) / sizeof(std::uint64_t)>;

  std::atomic<std::uint64_t> version_{0};
  std::atomic<std::uint64_t> words_[sizeof(Words) / sizeof(std::uint64_t)]{};
};

}  // namespace kerf
