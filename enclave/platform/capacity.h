#pragma once

#include <cstddef>
#include <cstdint>

namespace tfaas {

// What the enclave must fit in. Under Gramine the manifest says, so that it is measured. The defaults are Linux's.
struct Capacity {
  size_t memory_bytes = SIZE_MAX;
  size_t threads = SIZE_MAX;
  size_t address_bytes = size_t{1} << 47U;
  // Whether MADV_DONTNEED gives pages back. Gramine answers it by writing zeros to all of them.
  bool can_discard_pages = true;
};

}  // namespace tfaas
