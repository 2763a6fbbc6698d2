#pragma once

#include <string>

namespace tfaas {

// What an HTTPS connection's handshake was for, which is all that it can be served.
struct Origin {
  std::string hostname;  // Its SNI, if it had one.
  std::string provider;  // Whose certificate it got. Empty for the realm's, whose origin all providers share.
  // The name has changed hands since, so the caller needs a new connection.
  bool is_stale = false;

  [[nodiscard]] bool is_shared() const { return provider.empty(); }
};

}  // namespace tfaas
