// TLS 1.3 over memory buffers. OpenSSL does all of it.
#pragma once

#include <openssl/ssl.h>

#include <optional>
#include <span>

#include "enclave/base/bytes.h"
#include "enclave/crypto/certificate.h"
#include "enclave/crypto/openssl.h"

namespace tfaas {

inline constexpr std::string_view kFrameProtocol = "tfaas/1";
inline constexpr size_t kTlsRecordBytes = 16384;

using TlsContext = crypto::Owned<SSL_CTX, SSL_CTX_free>;

TlsContext make_server_context(const crypto::Certificate& certificate, const crypto::SigningKey& key);

class Tls {
 public:
  explicit Tls(const TlsContext& context);

  void add_ciphertext(ByteView bytes);
  [[nodiscard]] size_t unread_ciphertext_bytes() const;
  // Advances the handshake too. No bytes if it needs more ciphertext; nothing if the connection is over.
  std::optional<ByteView> decrypt(std::span<char> buffer);

  void encrypt(ByteView plaintext);
  void close();
  ByteView take_ciphertext(std::span<char> buffer);
  [[nodiscard]] bool has_ciphertext() const;

  // After the handshake.
  [[nodiscard]] std::string_view protocol() const;
  [[nodiscard]] Bytes exporter() const;

 private:
  crypto::Owned<SSL, SSL_free> ssl_;
  bool has_failed_ = false;
};

}  // namespace tfaas
