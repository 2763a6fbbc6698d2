#pragma once

#include <cstdint>
#include <map>

#include "enclave/base/host_link.h"
#include "enclave/base/result.h"
#include "enclave/base/task.h"

namespace tfaas {

// The failure for stored data that is not what the enclave wrote.
Failure tampered(const std::string& what);

// An upgrade or a restore reads a second store, and moves its data to the enclave's own.
enum class Shelf : uint8_t { kOwn, kSource };

// Requests to the host's store. A reply is only the host's word: callers must authenticate it.
class HostStore {
 public:
  explicit HostStore(HostLink& host) : host_(host) {}

  Task<Result<std::optional<Bytes>>> get(Bytes name, Shelf shelf = Shelf::kOwn);
  Task<Result<>> commit(proto::Commit commit);
  Task<Result<>> save_sealed_realm(Bytes sealed);
  Task<Result<proto::StoreReply>> keep_usage(proto::KeepUsage usage);
  Task<Result<proto::StoreReply>> get_usage(proto::GetUsage usage);

  void on_reply(proto::StoreReply reply);

 private:
  Task<proto::StoreReply> send(proto::StoreRequest request);
  Task<Result<proto::StoreReply>> ask(proto::StoreRequest request);
  Task<Result<>> write(proto::StoreRequest request);

  HostLink& host_;
  uint64_t last_id_ = 0;
  std::map<uint64_t, Task<proto::StoreReply>> pending_;
};

}  // namespace tfaas
