// A caller's TLS, with the certificate that its SNI asks for: a provider's own, or else the realm's.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "enclave/http/origin.h"
#include "enclave/https/tls.h"
#include "enclave/registry/registry.h"

namespace tfaas {

class CallerTls : public Tls {
 public:
  // It calls `wake` when a handshake that waited for the store can go on.
  CallerTls(const TlsContext& context, Registry& registry, std::function<void()> wake);
  CallerTls(const CallerTls&) = delete;
  CallerTls& operator=(const CallerTls&) = delete;

  [[nodiscard]] const Origin& origin() const { return origin_; }

 private:
  // As OpenSSL's certificate callback returns them.
  enum Verdict : int8_t { kSuspend = -1, kRefuse = 0, kProceed = 1 };

  Verdict choose_certificate();
  void look_up_site();

  Registry& registry_;
  std::function<void()> wake_;
  Origin origin_;
  bool has_hello_ = false;
  // Null unless the name is a provider's, and empty until the registry has answered.
  std::shared_ptr<std::optional<Result<SiteRef>>> site_;
};

}  // namespace tfaas
