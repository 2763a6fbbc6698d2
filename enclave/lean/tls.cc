#include "enclave/lean/tls.h"

#include <array>
#include <utility>

#include "enclave/crypto/mbedtls/mbedtls.h"
#include "enclave/platform/clock.h"

namespace tfaas::lean {
namespace {

using crypto::MbedLock;
using crypto::must_succeed;

// Each list ends with a zero.
constexpr std::array<const char*, 2> kProtocols{"tfaas/1"};
constexpr std::array<int, 3> kCipherSuites{MBEDTLS_TLS1_3_AES_128_GCM_SHA256, MBEDTLS_TLS1_3_AES_256_GCM_SHA384};
constexpr std::array<uint16_t, 3> kGroups{MBEDTLS_SSL_IANA_TLS_GROUP_X25519, MBEDTLS_SSL_IANA_TLS_GROUP_SECP256R1};

}  // namespace

TlsServer::TlsServer() {
  const Bytes certificate = crypto::write_certificate(self_, self_, kReleaseUnixS);
  const MbedLock lock;
  mbedtls_pk_init(&key_);
  mbedtls_x509_crt_init(&certificate_);
  mbedtls_ssl_config_init(&config_);
  must_succeed(mbedtls_pk_wrap_psa(&key_, self_.key.native().id()));
  must_succeed(mbedtls_x509_crt_parse_der(&certificate_, unsigned_data(certificate), certificate.size()));
  must_succeed(mbedtls_ssl_config_defaults(&config_, MBEDTLS_SSL_IS_SERVER, MBEDTLS_SSL_TRANSPORT_STREAM,
                                           MBEDTLS_SSL_PRESET_DEFAULT));
  must_succeed(mbedtls_ssl_conf_own_cert(&config_, &certificate_, &key_));
  must_succeed(mbedtls_ssl_conf_alpn_protocols(&config_, kProtocols.data()));
  mbedtls_ssl_conf_min_tls_version(&config_, MBEDTLS_SSL_VERSION_TLS1_3);
  mbedtls_ssl_conf_ciphersuites(&config_, kCipherSuites.data());
  mbedtls_ssl_conf_groups(&config_, kGroups.data());
  // No resumption, and so no 0-RTT data for the host to replay.
  mbedtls_ssl_conf_tls13_key_exchange_modes(&config_, MBEDTLS_SSL_TLS1_3_KEY_EXCHANGE_MODE_EPHEMERAL);
}

TlsServer::~TlsServer() {
  const MbedLock lock;
  mbedtls_ssl_config_free(&config_);
  mbedtls_x509_crt_free(&certificate_);
  mbedtls_pk_free(&key_);
}

void Tls::Queue::add(ByteView bytes) { bytes_.erase(0, std::exchange(taken_bytes_, 0)).append(bytes); }

size_t Tls::Queue::take(std::span<char> buffer) {
  const size_t count = bytes_.copy(buffer.data(), buffer.size(), taken_bytes_);
  taken_bytes_ += count;
  // An idle connection must not keep the room that its largest message took.
  if (taken_bytes_ == bytes_.size() && bytes_.capacity() > MBEDTLS_SSL_IN_CONTENT_LEN) {
    Bytes().swap(bytes_);
    taken_bytes_ = 0;
  }
  return count;
}

Tls::Tls(const TlsServer& server) {
  const auto send = [](void* self, const unsigned char* bytes, size_t count) {
    static_cast<Tls*>(self)->outbound_.add({reinterpret_cast<const char*>(bytes), count});
    return static_cast<int>(count);
  };
  const auto receive = [](void* self, unsigned char* buffer, size_t room_bytes) {
    const size_t count = static_cast<Tls*>(self)->inbound_.take({reinterpret_cast<char*>(buffer), room_bytes});
    return count > 0 ? static_cast<int>(count) : MBEDTLS_ERR_SSL_WANT_READ;
  };
  const MbedLock lock;
  mbedtls_ssl_init(&ssl_);
  mbedtls_ssl_set_bio(&ssl_, this, send, receive, nullptr);
  if (const int status = mbedtls_ssl_setup(&ssl_, server.config()); status != 0) note_failure(status);
}

Tls::~Tls() {
  const MbedLock lock;
  mbedtls_ssl_free(&ssl_);
}

int Tls::shake_hands() {
  if (const int status = mbedtls_ssl_handshake(&ssl_); status != 0) return status;
  // The library lets a client go on that named no protocol, or none of ours.
  if (mbedtls_ssl_get_alpn_protocol(&ssl_) == nullptr) {
    mbedtls_ssl_send_alert_message(&ssl_, MBEDTLS_SSL_ALERT_LEVEL_FATAL, MBEDTLS_SSL_ALERT_MSG_NO_APPLICATION_PROTOCOL);
    return MBEDTLS_ERR_SSL_NO_APPLICATION_PROTOCOL;
  }
  constexpr std::string_view kLabel = "EXPORTER-tfaas/1";
  exporter_.resize(32);
  const int status = mbedtls_ssl_export_keying_material(&ssl_, writable_data(exporter_), exporter_.size(),
                                                        kLabel.data(), kLabel.size(), nullptr, 0, 0);
  is_established_ = status == 0;
  return status;
}

std::optional<ByteView> Tls::decrypt(std::span<char> buffer) {
  if (has_failed_) return std::nullopt;
  const MbedLock lock;
  int status = is_established_ ? 0 : shake_hands();
  // A record may hold no plaintext, and more may follow it.
  while (is_established_) {
    status = mbedtls_ssl_read(&ssl_, reinterpret_cast<unsigned char*>(buffer.data()), buffer.size());
    if (status > 0) return ByteView(buffer.data(), status);
    if ((status != 0 && status != MBEDTLS_ERR_SSL_WANT_READ) || inbound_.size() == 0) break;
  }
  if (status == 0 || status == MBEDTLS_ERR_SSL_WANT_READ) return ByteView();
  if (status == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY) {
    reason_for_end_.clear();
  } else {
    note_failure(status);
  }
  return std::nullopt;
}

void Tls::encrypt(ByteView plaintext) {
  const MbedLock lock;
  while (!has_failed_ && !plaintext.empty()) {
    const int status = mbedtls_ssl_write(&ssl_, unsigned_data(plaintext), plaintext.size());
    if (status <= 0) return note_failure(status);
    plaintext.remove_prefix(status);
  }
}

void Tls::note_failure(int status) {
  has_failed_ = true;
  reason_for_end_ = "TLS failed with Mbed TLS's error " + std::to_string(status);
}

void Tls::close() {
  const MbedLock lock;
  if (!std::exchange(has_failed_, true) && is_established_) mbedtls_ssl_close_notify(&ssl_);
}

}  // namespace tfaas::lean
