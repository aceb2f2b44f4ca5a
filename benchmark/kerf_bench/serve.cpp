// The process that holds one library, and calls it on request.
#include <dlfcn.h>
#include <sys/socket.h>

#include <chrono>
#include <cstdio>
#include <cstring>

#include "binding.h"
#include "files.h"
#include "messages.h"
#include "text.h"

namespace kerf::bench {
namespace {

void* any_routine_in(void* library) {
  for (const Routine& routine : all_routines())
    for (const std::string& name : {"cblas_" + routine.name, routine.name + "_"})
      if (void* symbol = find_symbol(library, name)) return symbol;
  return nullptr;
}

Greeting introduce(void* library) {
  Greeting greeting{};
  void* landmark = library == nullptr ? nullptr : any_routine_in(library);
  if (landmark == nullptr) {
    std::snprintf(greeting.error, sizeof greeting.error, "%s",
                  library == nullptr ? dlerror() : "it has no BLAS routine");
    return greeting;
  }
  const auto is = [&](const char* vendor, const char* function) {
    void* symbol = find_symbol(library, function);
    if (symbol == nullptr) return false;
    landmark = symbol;
    std::snprintf(greeting.vendor, sizeof greeting.vendor, "%s", vendor);
    return true;
  };
  const auto text_from = [](void* function) {
    return function == nullptr ? "" : reinterpret_cast<const char* (*)()>(function)();
  };
  if (is("Kerf", "kerf_version")) {
    std::snprintf(greeting.version, sizeof greeting.version, "%s %s", text_from(landmark),
                  text_from(dlsym(library, "kerf_arch")));
  } else if (is("OpenBLAS", "openblas_get_config") || is("BLIS", "bli_info_get_version_str")) {
    std::snprintf(greeting.version, sizeof greeting.version, "%s", text_from(landmark));
  } else if (is("MKL", "MKL_Get_Version_String")) {
    reinterpret_cast<void (*)(char*, int)>(landmark)(greeting.version, sizeof greeting.version - 1);
  }
  Dl_info info{};
  if (dladdr(landmark, &info) != 0)
    std::snprintf(greeting.file, sizeof greeting.file, "%s", real_path(info.dli_fname).c_str());
  return greeting;
}

Reply answer(const Request& request, Binding& binding) {
  if (!binding.is_found()) return {false, 0};
  if (request.purpose == Purpose::kTiming) {
    binding.time(request.warm_up_calls);
    return {true, binding.time(request.timed_calls)};
  }
  const auto start = std::chrono::steady_clock::now();
  binding.call_and_keep_result();
  return {true, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
}

}  // namespace

int serve(int socket, int memory_descriptor, const char* path) {
  void* library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  const Greeting greeting = introduce(library);
  if (send(socket, &greeting, sizeof greeting, 0) < 0 || greeting.error[0] != '\0') return 1;

  SharedMemory memory(memory_descriptor);
  std::optional<Operands> operands;
  std::optional<Binding> binding;
  for (Request request{}, bound{}; recv(socket, &request, sizeof request, 0) > 0; bound = request) {
    if (!binding || std::strcmp(request.call, bound.call) != 0 ||
        request.purpose != bound.purpose || request.misalignment != bound.misalignment) {
      operands.emplace(parse_call(split(request.call)).call, request.misalignment);
      binding.emplace(library, *operands, memory.at_least(operands->bytes), request.purpose);
    }
    const Reply reply = answer(request, *binding);
    if (send(socket, &reply, sizeof reply, 0) < 0) break;
  }
  return 0;
}

}  // namespace kerf::bench
