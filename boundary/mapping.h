#pragma once

#include <sys/mman.h>

#include <memory>

#include "boundary/files.h"
#include "boundary/layout.h"

namespace tfaas::boundary {

struct Unmap {
  void operator()(SharedMemory* memory) const { munmap(memory, sizeof(SharedMemory)); }
};

using Mapping = std::unique_ptr<SharedMemory, Unmap>;

inline Mapping map_shared_memory(int fd) {
  void* address = mmap(nullptr, sizeof(SharedMemory), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (address == MAP_FAILED) throw_errno("cannot map the rings");
  return Mapping(static_cast<SharedMemory*>(address));
}

}  // namespace tfaas::boundary
