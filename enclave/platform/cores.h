#pragma once

#include <algorithm>
#include <thread>

namespace tfaas {

inline size_t count_cores() { return std::max(1U, std::thread::hardware_concurrency()); }

}  // namespace tfaas
