#include "enclave/domains/credentials.h"

#include <openssl/core_names.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>

namespace tfaas {
namespace {

using crypto::attempt;
using crypto::must;

// 0 if the key has no such number.
int bits_of(const PrivateKey& key, const char* parameter) {
  BIGNUM* number = nullptr;
  attempt(EVP_PKEY_get_bn_param(key.get(), parameter, &number) == 1);
  const crypto::Owned<BIGNUM, BN_clear_free> owned(number);
  return owned ? BN_num_bits(number) : 0;
}

// Each handshake signs under the enclave's lock, so no number in a key may make that slow.
bool is_usual_rsa(const PrivateKey& key) {
  const int bits = EVP_PKEY_get_bits(key.get());
  const auto is_short = [&](const char* parameter) { return bits_of(key, parameter) <= bits / 2 + 64; };
  return bits >= 2048 && bits <= 4096 && bits_of(key, OSSL_PKEY_PARAM_RSA_E) <= 64 &&
         bits_of(key, OSSL_PKEY_PARAM_RSA_D) <= bits && bits_of(key, OSSL_PKEY_PARAM_RSA_FACTOR3) == 0 &&
         std::ranges::all_of(
             std::array{OSSL_PKEY_PARAM_RSA_FACTOR1, OSSL_PKEY_PARAM_RSA_FACTOR2, OSSL_PKEY_PARAM_RSA_EXPONENT1,
                        OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1},
             is_short);
}

bool is_supported(const PrivateKey& key) {
  if (EVP_PKEY_is_a(key.get(), "RSA") == 1) return is_usual_rsa(key);
  std::array<char, 32> name{};
  if (!attempt(EVP_PKEY_get_group_name(key.get(), name.data(), name.size(), nullptr) == 1)) return false;
  const std::string_view curve = name.data();
  return curve == SN_X9_62_prime256v1 || curve == SN_secp384r1 || curve == SN_secp521r1;
}

// A key's file holds its public half too, which can match while the private half is damaged.
bool signs_for(const crypto::Certificate& certificate, const PrivateKey& key) {
  const crypto::Owned<NETSCAPE_SPKI, NETSCAPE_SPKI_free> trial(must(NETSCAPE_SPKI_new()));
  return attempt(NETSCAPE_SPKI_set_pubkey(trial.get(), key.get()) == 1 &&
                 NETSCAPE_SPKI_sign(trial.get(), key.get(), EVP_sha256()) > 0 &&
                 NETSCAPE_SPKI_verify(trial.get(), X509_get0_pubkey(certificate.get())) == 1);
}

// No caller accepts SHA-1 or MD5, but on a root, whose signature nobody checks.
bool is_weakly_signed(const crypto::Certificate& certificate) {
  int security_bits = 0;
  return attempt(X509_self_signed(certificate.get(), 0) == 0 &&
                 X509_get_signature_info(certificate.get(), nullptr, nullptr, &security_bits, nullptr) == 1) &&
         security_bits < 112;
}

// A malformed time gives 1899, and so has passed.
int64_t to_unix_s(const ASN1_TIME* time) {
  std::tm parts{};
  attempt(ASN1_TIME_to_tm(time, &parts) == 1);
  return timegm(&parts);
}

std::string describe_time(std::time_t unix_s) {
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T UTC", gmtime_r(&unix_s, &parts))};
}

Result<> check_dates(const crypto::Certificate& certificate, const std::string& subject, int64_t now_s) {
  const int64_t start_s = to_unix_s(X509_get0_notBefore(certificate.get()));
  const int64_t end_s = to_unix_s(X509_get0_notAfter(certificate.get()));
  if (now_s > end_s) return bad_input(subject + " expired at " + describe_time(end_s) + ". Get a new one.");
  if (now_s >= start_s) return Ok{};
  return bad_input(subject + " is not valid until " + describe_time(start_s) + ", and the host's clock says " +
                   describe_time(now_s) + ". Try again then.");
}

}  // namespace

bool is_for_key(const crypto::Certificate& certificate, const PrivateKey& key) {
  return key && attempt(X509_check_private_key(certificate.get(), key.get()) == 1);
}

Result<> Credentials::check(const std::string& hostname, Time now) const {
  if (!is_supported(key))
    return bad_input("The key must be RSA of 2,048 to 4,096 bits, or EC on P-256, P-384 or P-521. Make another.");
  const auto own = std::ranges::find_if(chain, [&](const auto& other) { return is_for_key(other, key); });
  if (own == chain.end()) return bad_input("The certificate is not for this key. Give the key that it was issued for.");
  if (own != chain.begin()) return bad_input("The chain is out of order. Put the name's own certificate first.");
  if (!signs_for(*own, key)) return bad_input("The key is damaged: its signatures do not verify. Get the file again.");
  if (!attempt(X509_check_host(own->get(), hostname.data(), hostname.size(), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS,
                               nullptr) == 1)) {
    return bad_input("The certificate does not cover " + hostname + ". Get one with that among its DNS names.");
  }
  for (size_t i = 0; i < chain.size(); ++i) {
    const std::string subject = i == 0 ? "The certificate" : "Certificate " + std::to_string(i + 1) + " of the chain";
    if (auto dated = check_dates(chain[i], subject, to_unix_ms(now) / 1000); !dated) return dated;
  }
  const crypto::Owned<SSL_CTX, SSL_CTX_free> context(must(SSL_CTX_new(TLS_server_method())));
  const crypto::Owned<SSL, SSL_free> trial(must(SSL_new(context.get())));
  if (std::ranges::none_of(chain, is_weakly_signed) && present_on(trial.get())) return Ok{};
  return bad_input("The chain is too weak for TLS: it has SHA-1, MD5 or a short key in it. Get a new one.");
}

int64_t Credentials::expires_at_s() const { return to_unix_s(X509_get0_notAfter(chain.front().get())); }

bool Credentials::present_on(SSL* ssl) const {
  // A connection has a certificate for each type of key, and OpenSSL might prefer the realm's.
  SSL_certs_clear(ssl);
  const auto add = [&](const crypto::Certificate& issuer) { return SSL_add1_chain_cert(ssl, issuer.get()) == 1; };
  return attempt(SSL_use_cert_and_key(ssl, chain.front().get(), key.get(), nullptr, 1) == 1 &&
                 std::all_of(chain.begin() + 1, chain.end(), add));
}

}  // namespace tfaas
