// Running part of a test in a forked process.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <string>

namespace kerf::test {

// Succeeds if the body ends with no failure, within a minute.
template <class Body>
testing::AssertionResult passes_in_child(Body body) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    body();
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0 ? testing::AssertionSuccess()
                     : testing::AssertionFailure() << "wait status " << status;
}

// A number from /proc/self/status, such as "Threads:".
inline long own_status(const std::string& field, const std::string& task = "/proc/self") {
  std::ifstream status(task + "/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(field)) return std::stol(line.substr(field.size()));
  return -1;
}

}  // namespace kerf::test
