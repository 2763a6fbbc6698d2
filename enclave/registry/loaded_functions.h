// The current version of each function that is in memory. It keeps none alive: a function stays for as long as
// it has an instance or a call, so the scheduler's budget bounds these too.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "enclave/base/task.h"
#include "enclave/registry/function.h"

namespace tfaas {

class LoadedFunctions {
 public:
  using Loading = Task<Result<FunctionRef>>;

  // Null if it is not in memory.
  [[nodiscard]] FunctionRef find(const std::string& id) const;
  // Of this provider's functions: all that are in memory or on their way there, and maybe some that have left.
  [[nodiscard]] std::vector<std::string> ids_of(const std::string& provider) const;
  // By id, of all that are in memory or on their way there.
  [[nodiscard]] std::vector<std::pair<std::string, Bytes>> origins() const;
  // Calls `read` unless the function is in memory or on its way there. `origin` tells what that reads.
  Loading load(const std::string& id, Bytes origin, const std::function<Loading()>& read);
  // For a version that is no longer current, which it returns if that is in memory. Those who are waiting
  // for it still get it, and nobody else will.
  FunctionRef forget(const std::string& id);

 private:
  using Waiters = std::shared_ptr<std::vector<Loading>>;

  struct Loaded {
    std::weak_ptr<const Function> function;
    Bytes origin;
  };
  struct Awaited {
    Waiters waiters;
    Bytes origin;
  };

  void remember(const FunctionRef& function, Bytes origin);

  std::unordered_map<std::string, Loaded> loaded_;
  std::unordered_map<std::string, Awaited> loading_;
  size_t sweep_at_count_ = 0;
};

}  // namespace tfaas
