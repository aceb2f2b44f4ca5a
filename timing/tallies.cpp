#include "timing/tallies.h"

#include <fcntl.h>
#include <linux/memfd.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "driver/runtime/system.h"

namespace kerf::timing {
namespace {

void close_quietly(int file) {
  const KeepErrno keep;
  close(file);
}

}  // namespace

int Tallies::create_file(const char* label) {
  const auto file = static_cast<int>(syscall(SYS_memfd_create, label, MFD_CLOEXEC));
  if (file < 0 || ftruncate(file, sizeof(Tallies)) == 0) return file;
  close_quietly(file);
  return -1;
}

Tallies* Tallies::map(const char* path) {
  const int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return nullptr;
  void* memory = MAP_FAILED;
  // Another version of the package may have made the file.
  if (struct stat status{}; fstat(file, &status) == 0 && status.st_size == sizeof(Tallies))
    memory = mmap(nullptr, sizeof(Tallies), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  else
    errno = EINVAL;
  close_quietly(file);
  return memory != MAP_FAILED ? static_cast<Tallies*>(memory) : nullptr;
}

void Tallies::unmap() { munmap(this, sizeof *this); }

Tally* Tallies::of(const RoutineName& routine) {
  const std::uint64_t key = routine.hash();
  for (std::size_t probe = 0; probe < kMostRoutines; ++probe) {
    Tally& tally = routines[(key + probe) % kMostRoutines];
    std::uint64_t holder = 0;
    if (!tally.key.compare_exchange_strong(holder, key) && holder != key) continue;
    tally.routine = routine;  // Each user writes it, as the first may have been killed by now.
    return &tally;
  }
  return nullptr;
}

}  // namespace kerf::timing
