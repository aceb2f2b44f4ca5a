#include "files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>

#include "text.h"

namespace kerf::bench {

std::string real_path(const std::string& path) {
  char resolved[PATH_MAX];
  if (realpath(path.c_str(), resolved) != nullptr) return resolved;
  if (realpath(folder_of(path).c_str(), resolved) == nullptr) return path;
  return resolved + ("/" + path.substr(path.rfind('/') + 1));
}

std::string folder_of(const std::string& path) {
  const auto slash = path.rfind('/');
  return slash == path.npos ? "./" : path.substr(0, slash + 1);
}

bool is_stream(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

void for_each_line(const std::string& path, const std::function<void(std::string&)>& take) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "r"), std::fclose);
  if (file == nullptr) fail_with_errno("cannot read " + path);
  std::string line;
  for (int letter = 0; letter != EOF;) {
    letter = getc_unlocked(file.get());
    if (letter != '\n' && letter != EOF) {
      line += static_cast<char>(letter);
    } else {
      take(line);
      line.clear();
    }
  }
  if (std::ferror(file.get()) != 0) fail_with_errno("cannot read " + path);
}

void require_writable(const std::string& path) {
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (S_ISDIR(status.st_mode)) fail("cannot write " + path + ": it is a folder");
  if (access((exists ? path : folder_of(path)).c_str(), W_OK) != 0)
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
