#include "enclave/https/tls.h"

#include <utility>

namespace tfaas {
namespace {

using crypto::attempt;
using crypto::must;

// One direction's ciphertext. OpenSSL's own memory BIO would also zero each byte, and copy it once more.
class CiphertextQueue {
 public:
  static CiphertextQueue& of(BIO* bio) { return *static_cast<CiphertextQueue*>(BIO_get_data(bio)); }

  [[nodiscard]] size_t size() const { return bytes_.size() - taken_bytes_; }

  void add(ByteView more) {
    if (taken_bytes_ >= size()) bytes_.erase(0, std::exchange(taken_bytes_, 0));
    bytes_ += more;
  }

  // Good until the next add().
  ByteView take(size_t max_bytes) {
    const ByteView taken = ByteView(bytes_).substr(taken_bytes_, max_bytes);
    taken_bytes_ += taken.size();
    return taken;
  }

 private:
  Bytes bytes_;
  size_t taken_bytes_ = 0;
};

BIO* new_queue_bio() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = must(BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "ciphertext queue"));
    BIO_meth_set_create(made, [](BIO* bio) {
      BIO_set_data(bio, new CiphertextQueue);
      BIO_set_init(bio, 1);
      return 1;
    });
    BIO_meth_set_destroy(made, [](BIO* bio) {
      delete &CiphertextQueue::of(bio);
      return 1;
    });
    BIO_meth_set_write_ex(made, [](BIO* bio, const char* data, size_t size_bytes, size_t* written_bytes) {
      CiphertextQueue::of(bio).add({data, size_bytes});
      *written_bytes = size_bytes;
      return 1;
    });
    BIO_meth_set_read_ex(made, [](BIO* bio, char* data, size_t max_bytes, size_t* read_bytes) {
      *read_bytes = CiphertextQueue::of(bio).take(max_bytes).copy(data, max_bytes);
      BIO_clear_retry_flags(bio);
      if (*read_bytes == 0) BIO_set_retry_read(bio);
      return *read_bytes > 0 ? 1 : 0;
    });
    BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
    return made;
  }();
  return must(BIO_new(method));
}

int select_protocol(SSL*, const unsigned char** chosen, unsigned char* chosen_length, const unsigned char* offered,
                    unsigned offered_length, void*) {
  constexpr std::string_view kOurs = "\x07tfaas/1\x02h2\x08http/1.1\x08http/1.0";
  const int status = SSL_select_next_proto(const_cast<unsigned char**>(chosen), chosen_length, unsigned_data(kOurs),
                                           kOurs.size(), offered, offered_length);
  return status == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

}  // namespace

TlsContext make_server_context(const crypto::Certificate& certificate, const crypto::SigningKey& key) {
  TlsContext owned(must(SSL_CTX_new(TLS_server_method())));
  SSL_CTX* context = owned.get();
  must(SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) == 1);
  must(SSL_CTX_set_ciphersuites(context,
                                "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256") == 1);
  SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
  // No resumption, and so no 0-RTT data for the host to replay.
  must(SSL_CTX_set_num_tickets(context, 0) == 1);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_alpn_select_cb(context, select_protocol, nullptr);
  must(SSL_CTX_use_certificate(context, certificate.get()) == 1);
  must(SSL_CTX_use_PrivateKey(context, crypto::pkey_of(key)) == 1);
  return owned;
}

Tls::Tls(const TlsContext& context) : ssl_(must(SSL_new(context.get()))) {
  SSL_set_bio(ssl_.get(), new_queue_bio(), new_queue_bio());
  if (SSL_is_server(ssl_.get()) == 1) {
    SSL_set_accept_state(ssl_.get());
  } else {
    SSL_set_connect_state(ssl_.get());
  }
}

void Tls::add_ciphertext(ByteView bytes) { CiphertextQueue::of(SSL_get_rbio(ssl_.get())).add(bytes); }

size_t Tls::unread_ciphertext_bytes() const { return CiphertextQueue::of(SSL_get_rbio(ssl_.get())).size(); }

std::optional<ByteView> Tls::decrypt(std::span<char> buffer) {
  if (has_failed_) return std::nullopt;
  if (is_established_ && unread_ciphertext_bytes() == 0 && SSL_pending(ssl_.get()) == 0) return ByteView();
  size_t count = 0;
  const bool has_plaintext = SSL_read_ex(ssl_.get(), buffer.data(), buffer.size(), &count) == 1;
  const int error = has_plaintext ? SSL_ERROR_NONE : SSL_get_error(ssl_.get(), 0);
  is_established_ = is_established_ || SSL_is_init_finished(ssl_.get()) == 1;
  if (has_plaintext || error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_X509_LOOKUP)
    return ByteView(buffer.data(), count);
  if (error == SSL_ERROR_ZERO_RETURN) {
    reason_for_end_.clear();
  } else {
    note_failure();
  }
  return std::nullopt;
}

void Tls::encrypt(ByteView plaintext) {
  size_t count = 0;
  if (!has_failed_ && SSL_write_ex(ssl_.get(), plaintext.data(), plaintext.size(), &count) != 1) note_failure();
}

void Tls::note_failure() {
  has_failed_ = true;
  const long verdict = SSL_get_verify_result(ssl_.get());
  const char* cause = ERR_reason_error_string(ERR_peek_error());
  reason_for_end_ = verdict != X509_V_OK ? std::string("the server's certificate does not verify: ") +
                                               X509_verify_cert_error_string(verdict)
                                         : std::string("TLS failed: ") + (cause != nullptr ? cause : "no reason given");
  ERR_clear_error();
}

void Tls::close() {
  if (!std::exchange(has_failed_, true) && is_established_) attempt(SSL_shutdown(ssl_.get()) >= 0);
}

ByteView Tls::take_ciphertext(std::span<char> buffer) {
  return CiphertextQueue::of(SSL_get_wbio(ssl_.get())).take(buffer.size());
}

bool Tls::has_ciphertext() const { return CiphertextQueue::of(SSL_get_wbio(ssl_.get())).size() > 0; }

std::string_view Tls::protocol() const {
  const unsigned char* name = nullptr;
  unsigned length = 0;
  SSL_get0_alpn_selected(ssl_.get(), &name, &length);
  return {reinterpret_cast<const char*>(name), length};
}

Bytes Tls::exporter() const {
  constexpr std::string_view kLabel = "EXPORTER-tfaas/1";
  Bytes material(32, '\0');
  must(SSL_export_keying_material(ssl_.get(), writable_data(material), material.size(), kLabel.data(), kLabel.size(),
                                  nullptr, 0, 0) == 1);
  return material;
}

}  // namespace tfaas
