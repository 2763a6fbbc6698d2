#include "enclave/crypto/sha256_stream.h"

#include "enclave/crypto/openssl/openssl.h"

namespace tfaas::crypto {

struct Sha256Stream::Native : Owned<EVP_MD_CTX, EVP_MD_CTX_free> {};

Sha256Stream::Sha256Stream() : context_(std::make_unique<Native>()) {
  context_->reset(must(EVP_MD_CTX_new()));
  must(EVP_DigestInit_ex(context_->get(), EVP_sha256(), nullptr) == 1);
}

Sha256Stream::Sha256Stream(Sha256Stream&&) noexcept = default;
Sha256Stream& Sha256Stream::operator=(Sha256Stream&&) noexcept = default;
Sha256Stream::~Sha256Stream() = default;

void Sha256Stream::add(ByteView bytes) { must(EVP_DigestUpdate(context_->get(), bytes.data(), bytes.size()) == 1); }

Bytes Sha256Stream::hash() const {
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> copy(must(EVP_MD_CTX_dup(context_->get())));
  Bytes digest(kHashBytes, '\0');
  must(EVP_DigestFinal_ex(copy.get(), writable_data(digest), nullptr) == 1);
  return digest;
}

}  // namespace tfaas::crypto
