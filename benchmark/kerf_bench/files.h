// Paths, and reading and writing files. A failure is thrown, and names the file and the cause.
#pragma once

#include <functional>
#include <string>

namespace kerf::bench {

// Absolute and without symbolic links; or as it is, if that cannot be found out.
std::string real_path(const std::string& path);
std::string folder_of(const std::string& path);
// Whether it is a pipe or a device.
bool is_stream(const std::string& path);

// Reads a file, or standard input for "-".
void for_each_line(const std::string& path, const std::function<void(std::string&)>& take);

// Fails now if write_whole would fail for want of a folder or of permission.
void require_writable(const std::string& path);
// Leaves the old file or the new one, never a part.
void write_whole(const std::string& path, const std::string& contents);

}  // namespace kerf::bench
