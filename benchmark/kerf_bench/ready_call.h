// A case that is ready to be timed in this process.
#pragma once

#include "binding.h"
#include "cases.h"

namespace kerf::bench {

class ReadyCall {
 public:
  // It fills memory of its own, unless it is lent enough that holds data already.
  ReadyCall(void* library, const Case& which, std::byte* lent = nullptr);

  static Index bytes_for(const Case& which);

  const Call& call() const { return operands_.call; }
  bool is_found() const { return binding_.is_found(); }
  double time(Index calls) { return binding_.time(calls); }

 private:
  std::byte* filled_memory();

  Operands operands_;
  std::vector<std::byte> memory_;
  Binding binding_;
};

}  // namespace kerf::bench
