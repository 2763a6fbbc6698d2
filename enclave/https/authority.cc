#include "enclave/identity/authority.h"

#include <openssl/x509v3.h>

#include <algorithm>
#include <set>

#include "enclave/https/server_certificate.h"
#include "enclave/identity/names.h"

namespace tfaas {
namespace {

constexpr size_t kMaxOperatorNames = 32;

crypto::SigningKey authority_key(const proto::RealmSecrets& realm) {
  return crypto::SigningKey::derive(realm.master_secret(), "tfaas/1 certificate authority");
}

bool is_ip_address(const std::string& name) {
  if (name.find_first_not_of("0123456789abcdef.:") != std::string::npos) return false;
  const crypto::Owned<ASN1_OCTET_STRING, ASN1_OCTET_STRING_free> address(a2i_IPADDRESS(name.c_str()));
  return crypto::attempt(address != nullptr);
}

std::string constraint_for(const std::string& name) {
  if (!is_ip_address(name)) return "permitted;DNS:" + name;
  const bool is_v6 = name.find(':') != std::string::npos;
  return "permitted;IP:" + name + (is_v6 ? "/ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff" : "/255.255.255.255");
}

bool is_tls_name(const std::string& name) { return is_ip_address(name) || is_host_name(name); }

// Self-signed if `issuer` is null.
std::string certify_authority(const proto::RealmSecrets& realm, X509* issuer, const crypto::SigningKey& issuer_key) {
  std::string constraints = "critical";
  for (const std::string& name : realm.tls_names()) constraints += "," + constraint_for(name);
  const std::string epoch = realm.epoch() > 1 ? ", epoch " + std::to_string(realm.epoch()) : "";
  // A realm that can be upgraded leaves room for the authorities of later epochs.
  const std::string depth = realm.council().keys().empty() ? ",pathlen:0" : "";
  return crypto::to_pem(crypto::issue_certificate({.common_name = "tfaas realm " + realm.id() + epoch,
                                                   .key = authority_key(realm),
                                                   .not_before_s = kReleaseUnixS,
                                                   .extensions = {{NID_basic_constraints, "critical,CA:TRUE" + depth},
                                                                  {NID_key_usage, "critical,keyCertSign"},
                                                                  {NID_name_constraints, constraints}}},
                                                  issuer, issuer_key));
}

}  // namespace

Result<> found_authority(proto::RealmSecrets& realm, const std::vector<std::string>& operator_names) {
  if (operator_names.size() > kMaxOperatorNames || !std::ranges::all_of(operator_names, is_tls_name)) {
    return bad_input("--tls-name takes a lower-case host name or an IP address, at most 32 times.");
  }
  std::set<std::string> names{"localhost", "127.0.0.1", "::1", realm.id() + ".tfaas.internal"};
  names.insert(operator_names.begin(), operator_names.end());
  realm.mutable_tls_names()->Assign(names.begin(), names.end());
  realm.set_ca_certificate(certify_authority(realm, nullptr, authority_key(realm)));
  return Ok{};
}

bool succeed_authority(proto::RealmSecrets& realm, const proto::RealmSecrets& earlier) {
  const crypto::Certificate issuer = crypto::from_pem(earlier.ca_certificate());
  if (!issuer || realm.tls_names().empty() || !std::ranges::all_of(realm.tls_names(), is_tls_name)) return false;
  realm.set_ca_certificate(certify_authority(realm, nullptr, authority_key(realm)));
  realm.clear_ca_links();
  realm.add_ca_links(certify_authority(realm, issuer.get(), authority_key(earlier)));
  realm.mutable_ca_links()->MergeFrom(earlier.ca_links());
  return true;
}

void add_authority_links(SSL_CTX* server, const proto::RealmSecrets& realm) {
  for (const std::string& link : realm.ca_links()) {
    crypto::must(SSL_CTX_add1_chain_cert(server, crypto::must(crypto::from_pem(link).get())) == 1);
  }
}

crypto::Certificate issue_server_certificate(const proto::RealmSecrets& realm, const crypto::SigningKey& key,
                                             Time now) {
  constexpr int64_t kDayS = 86'400;
  std::string names;
  for (const std::string& name : realm.tls_names()) {
    names += (names.empty() ? "" : ",") + std::string(is_ip_address(name) ? "IP:" : "DNS:") + name;
  }
  // A day early for callers whose clocks lag, and no longer than Apple's clients accept.
  const int64_t start_s = (to_unix_ms(now) / 1000) - kDayS;
  return crypto::issue_certificate({.common_name = "tfaas node",
                                    .key = key,
                                    .not_before_s = start_s,
                                    .not_after_s = start_s + (824 * kDayS),
                                    .extensions = {{NID_basic_constraints, "critical,CA:FALSE"},
                                                   {NID_key_usage, "critical,digitalSignature"},
                                                   {NID_ext_key_usage, "serverAuth"},
                                                   {NID_subject_alt_name, names}}},
                                   crypto::from_pem(realm.ca_certificate()).get(), authority_key(realm));
}

}  // namespace tfaas
