// A library in a process of its own, which is stopped whenever it is not the library's turn.
#pragma once

#include <sys/types.h>

#include "messages.h"
#include "results.h"

namespace kerf::bench {

class Worker {
 public:
  struct Answer {
    Status status = Status::kOk;
    std::string detail;
    double seconds = 0;
  };

  // The timeout is for loading, and for each turn beyond what its work could explain.
  Worker(std::string path, const SharedMemory& memory, double timeout);
  Worker(const Worker&) = delete;
  ~Worker() { end(); }

  const Greeting& greeting() const { return greeting_; }
  // A process that crashed or hung is replaced at the next request.
  Answer ask(const Request& request, double flops);

 private:
  Answer start();
  Answer await(void* message, std::size_t bytes, double seconds);
  int end();

  std::string path_;
  int memory_;
  double timeout_;
  pid_t process_ = 0;
  int socket_ = -1;
  Greeting greeting_{};
};

}  // namespace kerf::bench
