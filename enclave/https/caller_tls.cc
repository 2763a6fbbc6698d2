#include "enclave/https/caller_tls.h"

#include <utility>

#include "enclave/domains/credentials.h"

namespace tfaas {

// This callback can suspend a handshake as the ClientHello's can, and by now OpenSSL has parsed SNI and chosen ALPN.
CallerTls::CallerTls(const TlsContext& context, Registry& registry, std::function<void()> wake)
    : Tls(context), registry_(registry), wake_(std::move(wake)) {
  SSL_set_cert_cb(
      get(), [](SSL*, void* self) -> int { return static_cast<CallerTls*>(self)->choose_certificate(); }, this);
}

// It runs again after each suspension, and after a HelloRetryRequest.
CallerTls::Verdict CallerTls::choose_certificate() {
  // Such a client trusts the attestation, and no certificate.
  const char* name = protocol() == "tfaas/1" ? nullptr : SSL_get_servername(get(), TLSEXT_NAMETYPE_host_name);
  const std::string hostname = name == nullptr ? "" : hostname_of(name);
  if (!std::exchange(has_hello_, true)) {
    origin_.hostname = hostname;
    if (!registry_.grants().provider_of(hostname).empty()) look_up_site();
  }
  if (hostname != origin_.hostname) return kRefuse;
  if (!site_) return kProceed;
  if (!site_->has_value()) return kSuspend;
  Result<SiteRef>& site = site_->value();
  if (!site) return kRefuse;
  // With no certificate yet, the name gets the realm's, which does not cover it, and each request is refused.
  if (!*site) return kProceed;
  origin_.provider = provider_of((*site)->function_id);
  const bool is_granted = registry_.grants().provider_of(hostname) == origin_.provider;
  return is_granted && (*site)->credentials.present_on(get()) ? kProceed : kRefuse;
}

void CallerTls::look_up_site() {
  site_ = std::make_shared<std::optional<Result<SiteRef>>>();
  registry_.find_site(origin_.hostname).then([this, waiting = std::weak_ptr(site_)](Result<SiteRef> site) {
    if (waiting.expired()) return;
    *site_ = std::move(site);
    wake_();
  });
}

}  // namespace tfaas
