#pragma once

#include <cstddef>

namespace tfaas::quickjs {

// All that the enclave's C++ code holds, such as replies that a caller has yet to read. Sandboxes' heaps are apart.
size_t bytes_held_by_new();

}  // namespace tfaas::quickjs
