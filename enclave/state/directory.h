#pragma once

#include <map>
#include <string>

#include "enclave/base/bytes.h"
#include "enclave/base/result.h"
#include "enclave/base/task.h"

namespace tfaas::state {

// Which states exist. The registry keeps this: see StateAnchor in state.proto.
class Directory {
 public:
  // By name.
  using Ids = std::map<std::string, Bytes>;

  virtual ~Directory() = default;
  // Empty if there is none.
  virtual Task<Result<Bytes>> find_state(std::string name) = 0;
  // Returns the id that the name then has, which is another if another node was quicker.
  virtual Task<Result<Bytes>> add_state(std::string name, Bytes id) = 0;
  virtual Task<Result<Ids>> list_states(std::string provider) = 0;
  // Those whose records have yet to be removed.
  virtual Task<Result<Ids>> list_deleted_states() = 0;
  virtual Task<Result<>> forget_deleted_state(Bytes id) = 0;
};

}  // namespace tfaas::state
