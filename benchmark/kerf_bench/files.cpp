#include "files.h"

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "text.h"

namespace kerf::bench {

namespace fs = std::filesystem;

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved.string();
}

std::string folder_of(const std::string& path) {
  const fs::path folder = fs::path(path).remove_filename();
  return folder.empty() ? "./" : folder;
}

bool is_stream(const std::string& path) {
  std::error_code absent;
  return fs::is_other(path, absent);
}

void for_each_line(const std::string& path, const std::function<void(std::string&)>& take) {
  std::ios::sync_with_stdio(false);  // Or std::cin would read a byte at a time.
  std::ifstream file;
  if (path != "-") file.open(path);
  std::istream& input = path == "-" ? std::cin : file;
  for (std::string line; std::getline(input, line);) take(line);
  if (!input.eof()) fail_with_errno("cannot read " + path);
}

void require_writable(const std::string& path) {
  std::error_code absent;
  if (fs::is_directory(path, absent)) fail("cannot write " + path + ": it is a folder");
  if (access((fs::exists(path, absent) ? path : folder_of(path)).c_str(), W_OK) != 0)
    fail_with_errno("cannot write " + path);
}

void write_whole(const std::string& path, const std::string& contents) {
  // A device or a pipe must be written to, not replaced.
  const bool in_place = is_stream(path);
  const std::string target = real_path(path);
  const std::string draft = in_place ? path : format("%s.%d.part", target.c_str(), getpid());
  std::ofstream file(draft);
  file << contents;
  file.close();
  if (file && (in_place || std::rename(draft.c_str(), target.c_str()) == 0)) return;
  const std::string cause = std::strerror(errno);
  if (!in_place) std::remove(draft.c_str());
  fail("cannot write " + path + ": " + cause);
}

}  // namespace kerf::bench
