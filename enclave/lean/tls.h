// TLS 1.3 for "tfaas/1" alone, over memory buffers. Mbed TLS does all of it.
#pragma once

#include <mbedtls/ssl.h>

#include "enclave/channel/cipher.h"
#include "enclave/crypto/plain_certificate.h"

namespace tfaas::lean {

// Its certificate is self-signed, as a caller relies on the attestation instead. It lasts as long as the enclave.
class TlsServer {
 public:
  TlsServer();
  TlsServer(const TlsServer&) = delete;
  TlsServer& operator=(const TlsServer&) = delete;
  ~TlsServer();

  [[nodiscard]] const mbedtls_ssl_config* config() const { return &config_; }

 private:
  crypto::Party self_{"tfaas lean node", crypto::SigningKey::generate()};
  mbedtls_pk_context key_{};
  mbedtls_x509_crt certificate_{};
  mbedtls_ssl_config config_{};
};

class Tls : public Cipher {
 public:
  explicit Tls(const TlsServer& server);
  Tls(const Tls&) = delete;
  Tls& operator=(const Tls&) = delete;
  ~Tls() override;

  void add_ciphertext(ByteView bytes) override { inbound_.add(bytes); }
  [[nodiscard]] size_t unread_ciphertext_bytes() const override { return inbound_.size(); }
  std::optional<ByteView> decrypt(std::span<char> buffer) override;
  [[nodiscard]] std::string reason_for_end() const override { return reason_for_end_; }

  [[nodiscard]] bool can_encrypt() const override { return is_established_ || has_failed_; }
  void encrypt(ByteView plaintext) override;
  void close() override;
  ByteView take_ciphertext(std::span<char> buffer) override { return {buffer.data(), outbound_.take(buffer)}; }
  [[nodiscard]] bool has_ciphertext() const override { return outbound_.size() > 0; }

  // After the handshake.
  [[nodiscard]] const Bytes& exporter() const { return exporter_; }

 private:
  class Queue {
   public:
    void add(ByteView bytes);
    size_t take(std::span<char> buffer);
    [[nodiscard]] size_t size() const { return bytes_.size() - taken_bytes_; }

   private:
    Bytes bytes_;
    size_t taken_bytes_ = 0;
  };

  int shake_hands();
  void note_failure(int status);

  mbedtls_ssl_context ssl_{};
  Queue inbound_;
  Queue outbound_;
  Bytes exporter_;
  bool is_established_ = false;
  bool has_failed_ = false;
  std::string reason_for_end_ = "the connection ended early";
};

}  // namespace tfaas::lean
