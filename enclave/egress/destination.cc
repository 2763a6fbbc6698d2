#include "enclave/egress/destination.h"

#include <algorithm>
#include <string_view>

namespace tfaas {
namespace {

bool is_host(std::string_view host) {
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  if (is_bracketed) return host.find_first_not_of("0123456789abcdef:", 1) == host.size() - 1;
  return !host.empty() && host.size() <= 253 && !host.starts_with('.') &&
         host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string_view::npos;
}

}  // namespace

// No top-level domain starts with a digit.
bool Destination::is_ip_address() const {
  const std::string_view last_label = std::string_view(host).substr(host.rfind('.') + 1);
  return host.starts_with('[') || (!last_label.empty() && last_label[0] >= '0' && last_label[0] <= '9');
}

std::string Destination::host_without_brackets() const {
  return host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
}

std::string Destination::authority() const {
  return port == (is_plain ? 80 : 443) ? host : host + ":" + std::to_string(port);
}

bool is_allowed(const Destination& destination, const proto::Manifest& manifest) {
  return is_host(destination.host) && std::ranges::any_of(manifest.egress(), [&](const proto::EgressRule& rule) {
           if (rule.port() != destination.port || rule.is_plain() != destination.is_plain) return false;
           if (!rule.host().starts_with("*.")) return rule.host() == destination.host;
           return !destination.is_ip_address() && destination.host.ends_with(std::string_view(rule.host()).substr(1));
         });
}

}  // namespace tfaas
