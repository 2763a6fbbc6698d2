#pragma once

#include <functional>

#include "enclave/base/result.h"
#include "enclave/base/task.h"

namespace tfaas {

// Each conflict means that another node got through, so only a hostile store makes anyone reach this.
inline constexpr int kMaxAttempts = 64;

template <typename T = Ok>
using Attempt = std::function<Task<Result<T>>()>;

// Starts over for as long as another node writes first.
template <typename T = Ok>
Task<Result<T>> until_no_conflict(Attempt<T> attempt, int max_attempts = kMaxAttempts) {
  for (int count = 1;; ++count) {
    auto result = co_await attempt();
    if (result || !result.failure().is_conflict || count >= max_attempts) co_return result;
  }
}

}  // namespace tfaas
