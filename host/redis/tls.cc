#include "host/redis/tls.h"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

namespace tfaas::host::redis {

std::unique_ptr<Tls> Tls::load(const Options& options) {
  const std::filesystem::path path =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("tfaas-redis-tls.so");
  void* library = dlopen(path.c_str(), RTLD_NOW);
  void* make = library == nullptr ? nullptr : dlsym(library, "tfaas_make_redis_tls");
  if (make == nullptr) throw std::runtime_error("cannot load " + path.string() + ". Install tfaas again.");
  return std::unique_ptr<Tls>(reinterpret_cast<decltype(&tfaas_make_redis_tls)>(make)(options));
}

}  // namespace tfaas::host::redis
