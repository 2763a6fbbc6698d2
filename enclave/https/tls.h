// TLS over memory buffers. OpenSSL does all of it.
#pragma once

#include <openssl/ssl.h>

#include "enclave/channel/cipher.h"
#include "enclave/crypto/openssl/certificate.h"
#include "enclave/crypto/openssl/openssl.h"

namespace tfaas {

using TlsContext = crypto::Owned<SSL_CTX, SSL_CTX_free>;

// TLS 1.3 alone.
TlsContext make_server_context(const crypto::Certificate& certificate, const crypto::SigningKey& key);

class Tls : public Cipher {
 public:
  // A server's or a client's, as the context is.
  explicit Tls(const TlsContext& context);

  void add_ciphertext(ByteView bytes) override;
  [[nodiscard]] size_t unread_ciphertext_bytes() const override;
  std::optional<ByteView> decrypt(std::span<char> buffer) override;
  [[nodiscard]] std::string reason_for_end() const override { return reason_for_end_; }

  [[nodiscard]] bool can_encrypt() const override { return is_established_ || has_failed_; }
  void encrypt(ByteView plaintext) override;
  void close() override;
  ByteView take_ciphertext(std::span<char> buffer) override;
  [[nodiscard]] bool has_ciphertext() const override;

  // For a client to set up, before the first decrypt().
  [[nodiscard]] SSL* get() const { return ssl_.get(); }
  // After the handshake.
  [[nodiscard]] std::string_view protocol() const;
  [[nodiscard]] Bytes exporter() const;

 private:
  void note_failure();

  crypto::Owned<SSL, SSL_free> ssl_;
  bool is_established_ = false;
  bool has_failed_ = false;
  std::string reason_for_end_ = "the connection ended early";
};

}  // namespace tfaas
