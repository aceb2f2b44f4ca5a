#include "machine.h"

#include <sched.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <set>

#include "text.h"

namespace kerf::bench {
namespace {

constexpr char kThreadCounts[] =
    "KERF_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS BLIS_NUM_THREADS OMP_NUM_THREADS";
constexpr char kSpoilers[] =
    "LD_PRELOAD KERF_VERBOSE KERF_DEVICE MKL_VERBOSE OPENBLAS_VERBOSE MKL_DOMAIN_NUM_THREADS "
    "BLIS_JC_NT BLIS_PC_NT BLIS_IC_NT BLIS_JR_NT BLIS_IR_NT OMP_THREAD_LIMIT OMP_DYNAMIC "
    "OMP_PLACES OMP_PROC_BIND GOMP_CPU_AFFINITY KMP_AFFINITY";

std::vector<int> allowed_cpus_by_preference() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) fail_with_errno("cannot list the CPUs");
  std::vector<int> firsts, siblings;
  std::set<std::string> cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    std::string core;
    std::ifstream(format("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu)) >>
        core;
    (core.empty() || cores.insert(core).second ? firsts : siblings).push_back(cpu);
  }
  firsts.insert(firsts.end(), siblings.begin(), siblings.end());
  return firsts;
}

}  // namespace

std::vector<int> level_the_field(int threads) {
  std::vector<int> cpus = allowed_cpus_by_preference();
  if (int(cpus.size()) < threads)
    fail(format("--threads is %d, but this process may use only %zu CPUs", threads, cpus.size()));
  cpus.resize(threads);
  cpu_set_t chosen;
  CPU_ZERO(&chosen);
  for (const int cpu : cpus) CPU_SET(cpu, &chosen);
  if (sched_setaffinity(0, sizeof chosen, &chosen) != 0) fail_with_errno("cannot pin to the CPUs");

  for (const std::string_view name : split(kThreadCounts))
    setenv(std::string(name).c_str(), std::to_string(threads).c_str(), 1);
  for (const std::string_view name : split(kSpoilers)) unsetenv(std::string(name).c_str());
  // If this were inherited as ignored, no worker's fate could be learned.
  std::signal(SIGCHLD, SIG_DFL);
  return cpus;
}

double time_yardstick() {
  const auto start = std::chrono::steady_clock::now();
  // No-ops fill every issue slot, and are the same from any compiler.
  for (int step = 0; step < 4000; ++step) asm volatile(".rept 128\nnop\n.endr");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);)
    if (const auto colon = line.find(": "); line.starts_with("model name") && colon != line.npos)
      return line.substr(colon + 2);
  return "an unnamed CPU";
}

}  // namespace kerf::bench
