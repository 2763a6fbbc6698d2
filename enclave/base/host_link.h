#pragma once

#include <algorithm>
#include <cstdint>

#include "enclave/base/bytes.h"
#include "tfaas/boundary.pb.h"

namespace tfaas {

// The host's words may reach a user's terminal.
inline std::string from_host(std::string_view words) {
  std::string text(words.substr(0, 300));
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return "the host says: " + text;
}

// The only way out of the enclave. All that goes through it is the operator's to read.
class HostLink {
 public:
  virtual ~HostLink() = default;
  virtual void send(const proto::EnclaveMessage& message) = 0;
  virtual void send_socket_bytes(uint64_t connection, ByteView bytes) = 0;
};

}  // namespace tfaas
