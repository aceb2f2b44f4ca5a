#include "worker.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "text.h"

namespace kerf::bench {
namespace {

// Even the reference BLAS, on a busy machine, does this many operations a second.
constexpr double kSlowestFlops = 1e8;

// A fresh image, since a fork would keep whatever was preloaded into the tool.
[[noreturn]] void become_server(pid_t tool, int socket, int memory, const std::string& path) {
  // However the tool ends, this does too, even while stopped.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != tool) _exit(1);
  // In its own session, the shell's job control cannot wake it during another's turn.
  setsid();
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  fcntl(socket, F_SETFD, 0);
  execl("/proc/self/exe", "kerf-bench", kServe, std::to_string(socket).c_str(),
        std::to_string(memory).c_str(), path.c_str(), nullptr);
  _exit(127);
}

}  // namespace

Worker::Worker(std::string path, const SharedMemory& memory, double timeout)
    : path_(std::move(path)), memory_(memory.descriptor()), timeout_(timeout) {
  const Answer started = start();
  if (started.status != Status::kOk)
    std::snprintf(greeting_.error, sizeof greeting_.error, "it %s while loading: %s",
                  name_of(started.status).c_str(), started.detail.c_str());
}

Worker::Answer Worker::start() {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
    fail_with_errno("cannot create a socket");
  const pid_t tool = getpid(), process = fork();
  if (process < 0) fail_with_errno("cannot start a process");
  if (process == 0) become_server(tool, sockets[1], memory_, path_);
  close(sockets[1]);
  process_ = process;
  socket_ = sockets[0];
  return await(&greeting_, sizeof greeting_, timeout_);
}

Worker::Answer Worker::ask(const Request& request, double flops) {
  if (process_ == 0)
    if (Answer started = start(); started.status != Status::kOk) return started;
  send(socket_, &request, sizeof request, MSG_NOSIGNAL);
  kill(process_, SIGCONT);
  const double work = flops * double(request.warm_up_calls + request.timed_calls);
  Reply reply{};
  Answer answer = await(&reply, sizeof reply, timeout_ + work / kSlowestFlops);
  if (answer.status != Status::kOk) return answer;
  return {reply.is_found ? Status::kOk : Status::kMissing, "", reply.seconds};
}

Worker::Answer Worker::await(void* message, std::size_t bytes, double seconds) {
  pollfd readable{socket_, POLLIN};
  if (poll(&readable, 1, int(std::min(seconds * 1000, double(INT_MAX)))) == 0) {
    end();
    return {Status::kHung, format("no answer in %.3g s", seconds)};
  }
  if (recv(socket_, message, bytes, 0) != ssize_t(bytes)) {
    const int status = end();
    return {Status::kCrashed, WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                                  : format("exit status %d", WEXITSTATUS(status))};
  }
  // This returns once every thread has stopped. A process that died is left for end() to collect.
  kill(process_, SIGSTOP);
  siginfo_t ignored;
  waitid(P_PID, process_, &ignored, WSTOPPED | WEXITED | WNOWAIT);
  return {};
}

int Worker::end() {
  int status = 0;
  if (process_ == 0) return status;
  kill(process_, SIGKILL);
  waitpid(std::exchange(process_, 0), &status, 0);
  close(socket_);
  return status;
}

}  // namespace kerf::bench
