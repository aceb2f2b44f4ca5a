#include "field.h"

#include <glob.h>
#include <unistd.h>

#include "files.h"
#include "text.h"
#include "where_kerf_is.h"

namespace kerf::bench {
namespace {

constexpr char kSonames[] =
    "libmkl_rt.so libmkl_rt.so.2 libopenblas.so.0 libblis-mt.so.4 libblis.so.4 libblis.so.3 "
    "libarmpl_lp64_mp.so libblas.so.3";

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string own_kerf() {
  const std::string tool_folder = folder_of(real_path("/proc/self/exe"));
  for (const char* relative : {"", KERF_LIBDIR_FROM_BINDIR "/"})
    if (std::string path = tool_folder + relative + KERF_SONAME; exists(path)) return path;
  fail("cannot find " KERF_SONAME " from " + tool_folder + "; name it with --kerf");
}

// In an active environment, on the loader's path, then among the system's alternatives.
std::vector<std::string> likely_paths() {
  std::vector<std::string> paths;
  const auto add_matches = [&](const std::string& pattern) {
    glob_t matches{};
    glob(pattern.c_str(), 0, nullptr, &matches);
    paths.insert(paths.end(), matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    globfree(&matches);
  };
  for (const char* variable : {"MKLROOT", "CONDA_PREFIX", "VIRTUAL_ENV"}) {
    const char* prefix = std::getenv(variable);
    if (prefix == nullptr) continue;
    for (const std::string_view soname : split(kSonames))
      add_matches(prefix + ("/lib/" + std::string(soname)));
    add_matches(prefix + std::string("/lib/python*/site-packages/numpy.libs/lib*openblas*.so"));
  }
  for (const std::string_view soname : split(kSonames)) paths.emplace_back(soname);
  add_matches("/usr/lib/*-linux-gnu/*/libblas.so.3");
  return paths;
}

// libfoo.so.1 is foo, but a libblas is known by its folder.
std::string name_from(const std::string& path) {
  const auto parts = split(path, "/");
  std::string_view stem = parts.back().substr(0, parts.back().find(".so"));
  if (stem == "libblas" && parts.size() > 1 && !parts.end()[-2].starts_with("lib"))
    return parts.end()[-2] == "blas" ? "reference" : std::string(parts.end()[-2]);
  if (stem.starts_with("lib") && stem.size() > 3) stem.remove_prefix(3);
  return std::string(stem);
}

}  // namespace

Field::Field(const std::string& kerf_path, double timeout) : timeout_(timeout) {
  const std::string path = kerf_path.empty() ? own_kerf() : kerf_path;
  load("Kerf", path);
  load("Kerf again", path);
}

void Field::add(const std::string& argument) {
  const auto equals = argument.find('=');
  if (equals == argument.npos || equals > argument.find('/') || exists(argument))
    return load("", argument);
  load(argument.substr(0, equals), argument.substr(equals + 1));
}

void Field::load(const std::string& name, const std::string& path) {
  if (path.empty()) fail("a library's path is empty");
  // The loader would not look in the current folder.
  const std::string found = exists(path) ? real_path(path) : path;
  const Greeting& greeting = workers.emplace_back(found, memory, timeout_).greeting();
  if (greeting.error[0] != '\0') fail("cannot use " + path + ": " + greeting.error);
  enrol_last(name, exists(path) ? found : greeting.file);
}

void Field::add_installed() {
  for (const std::string& path : likely_paths()) {
    const Greeting& greeting = workers.emplace_back(path, memory, timeout_).greeting();
    const std::string file = greeting.file;
    // A package's libblas.so.3 may be a second copy of the library beside it.
    const auto is_same = [&](const Library& other) {
      if (greeting.version[0] != '\0') return other.version == greeting.version;
      return other.path == file ||
             (file.find("/libblas.so") != file.npos && folder_of(other.path) == folder_of(file));
    };
    if (greeting.error[0] != '\0' || greeting.vendor == std::string("Kerf") ||
        std::any_of(libraries.begin() + kFirstPeer, libraries.end(), is_same)) {
      workers.pop_back();
    } else {
      enrol_last("", file);
    }
  }
}

void Field::enrol_last(std::string name, const std::string& path) {
  const Greeting& greeting = workers.back().greeting();
  if (name.empty()) name = greeting.vendor[0] != '\0' ? greeting.vendor : name_from(path);
  std::string unique = name;
  for (int copy = 2; std::ranges::count(libraries, unique, &Library::name) != 0; ++copy)
    unique = format("%s %d", name.c_str(), copy);
  libraries.push_back({unique, path, greeting.version});
}

}  // namespace kerf::bench
