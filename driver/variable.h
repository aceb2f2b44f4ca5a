// An environment variable that holds one of a few words.
#pragma once

#include <strings.h>

#include <cstdlib>

namespace kerf {

// It is empty if unset, and in a set-uid program.
class Variable {
 public:
  explicit Variable(const char* name) : value_(secure_getenv(name)) {}

  const char* value() const { return value_ != nullptr ? value_ : ""; }
  // In any letter case.
  bool is(const char* word) const { return strcasecmp(value(), word) == 0; }

 private:
  const char* value_;
};

}  // namespace kerf
