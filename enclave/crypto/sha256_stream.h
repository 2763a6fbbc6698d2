#pragma once

#include <openssl/evp.h>

#include "enclave/base/bytes.h"
#include "enclave/crypto/openssl.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {

// SHA-256 of bytes that come in pieces.
class Sha256Stream {
 public:
  Sha256Stream() { must(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1); }

  void add(ByteView bytes) { must(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1); }

  // Of all so far. More may follow.
  [[nodiscard]] Bytes hash() const {
    const Context copy(must(EVP_MD_CTX_dup(context_.get())));
    Bytes digest(kHashBytes, '\0');
    must(EVP_DigestFinal_ex(copy.get(), writable_data(digest), nullptr) == 1);
    return digest;
  }

 private:
  using Context = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;

  Context context_{must(EVP_MD_CTX_new())};
};

}  // namespace tfaas::crypto
