#pragma once

#include <unordered_map>

#include "enclave/base/result.h"
#include "enclave/channel/session.h"
#include "enclave/registry/registry.h"
#include "tfaas/channel.pb.h"

namespace tfaas {

// Sends one connection's frames, and the registry's checkpoint beside the first after each change.
class FrameWriter {
 public:
  FrameWriter(Transport& transport, const Registry& registry) : transport_(transport), registry_(registry) {}

  void send(uint32_t id, proto::ServerFrame header, Bytes payload = {});
  // Adds the checkpoints of those that this connection has yet to be told of.
  void tell_of(const std::vector<state::StateRef>& states, proto::ServerFrame& header);

 private:
  Transport& transport_;
  const Registry& registry_;
  Bytes told_head_sha256_;
  std::unordered_map<Bytes, Bytes> told_state_macs_;  // By the state's id.
};

proto::ServerFrame failure_frame(const Failure& failure);

}  // namespace tfaas
