#include "enclave/domains/pem.h"

#include <openssl/pem.h>

#include "enclave/base/limits.h"

namespace tfaas {
namespace {

constexpr size_t kMaxPemBytes = 24 * kKiB;

crypto::Owned<BIO, BIO_free> reader_of(std::string_view text) {
  return crypto::Owned<BIO, BIO_free>(crypto::must(BIO_new_mem_buf(text.data(), static_cast<int>(text.size()))));
}

bool has(std::string_view pem, std::string_view marker) { return pem.find(marker) != std::string_view::npos; }

// OpenSSL would otherwise ask a terminal.
int no_password(char*, int, int, void*) { return -1; }

}  // namespace

Result<std::vector<crypto::Certificate>> read_chain(std::string_view pem) {
  if (pem.size() > kMaxPemBytes) return too_large("A chain is at most 24 KiB. Leave out the roots.");
  std::vector<crypto::Certificate> chain;
  const auto reader = reader_of(pem);
  while (X509* next = PEM_read_bio_X509(reader.get(), nullptr, no_password, nullptr)) chain.emplace_back(next);
  const bool is_at_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  if (!is_at_end) {
    return bad_input("Certificate " + std::to_string(chain.size() + 1) +
                     " of the chain is damaged or cut short. Get the file again.");
  }
  if (!chain.empty()) return chain;
  if (has(pem, "PRIVATE KEY-----"))
    return bad_input("The certificate file holds a private key, and no certificate. Are the two files swapped?");
  if (has(pem, "CERTIFICATE REQUEST-----"))
    return bad_input("The certificate file holds a request. Have an authority sign it, and give what that returns.");
  return bad_input("The certificate file has no -----BEGIN CERTIFICATE----- line. Give the chain in PEM.");
}

Result<PrivateKey> read_private_key(std::string_view pem) {
  if (pem.size() > kMaxPemBytes) return too_large("A key file is at most 24 KiB. Leave out all but the key.");
  if (has(pem, "BEGIN ENCRYPTED") || has(pem, "Proc-Type: 4,ENCRYPTED"))
    return bad_input("The key is encrypted. Take its passphrase off with `openssl pkey -in KEY -out plain.pem`.");
  if (!has(pem, "PRIVATE KEY-----")) {
    return bad_input(has(pem, "BEGIN CERTIFICATE-----")
                         ? "The key file holds a certificate, and no private key. Are the two files swapped?"
                         : "The key file has no -----BEGIN PRIVATE KEY----- line. Give the private key in PEM.");
  }
  PrivateKey key(PEM_read_bio_PrivateKey(reader_of(pem).get(), nullptr, no_password, nullptr));
  ERR_clear_error();
  if (!key) return bad_input("The key is damaged, cut short, or not a key for TLS. Get the file again.");
  return key;
}

}  // namespace tfaas
