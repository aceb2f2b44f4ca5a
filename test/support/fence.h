// Memory in which any stray access is caught.
#pragma once

#include <cstddef>
#include <memory>

namespace kerf::test {

// Which end of an operand touches a guard page, and how many elements lie between them.
struct Placement {
  bool at_end = true;
  std::size_t gap = 0;
};

// Bytes between two guard pages, with a second, read-only address. Under Valgrind or ASan they are
// an exactly sized heap block instead, whose padding can be forbidden byte by byte.
class Fence {
 public:
  Fence(std::size_t bytes, bool at_end, std::size_t gap_bytes);
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;
  ~Fence();

  char* writable() const { return writable_; }
  const char* read_only() const { return read_only_; }

  static bool is_exact();
  void forbid(std::size_t offset, std::size_t bytes) const;
  void allow_all() const;

 private:
  struct Pages;

  std::size_t bytes_;
  std::unique_ptr<Pages> pages_;
  char *writable_, *read_only_;
};

}  // namespace kerf::test
