// The libraries that race: Kerf, its twin, and the peers that were named or found.
#pragma once

#include <deque>

#include "worker.h"

namespace kerf::bench {

class Field {
 public:
  // With no path, the Kerf that was built or installed with the tool.
  Field(const std::string& kerf_path, double timeout);

  // Takes PATH or NAME=PATH.
  void add(const std::string& argument);
  // Each library once, and no Kerf.
  void add_installed();

  SharedMemory memory;
  std::vector<Library> libraries;
  std::deque<Worker> workers;

 private:
  void load(const std::string& name, const std::string& path);
  void enrol_last(std::string name, const std::string& path);

  double timeout_;
};

}  // namespace kerf::bench
