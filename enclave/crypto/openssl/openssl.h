#pragma once

#include <openssl/err.h>
#include <openssl/evp.h>

#include <source_location>
#include <stdexcept>
#include <string>

#include "enclave/base/owned.h"
#include "enclave/crypto/signing_key.h"

namespace tfaas::crypto {

using tfaas::Owned;

struct SigningKey::Native : Owned<EVP_PKEY, EVP_PKEY_free> {};

inline EVP_PKEY* pkey_of(const SigningKey& key) { return key.native().get(); }
// From r then s, on any curve, to the form that OpenSSL verifies.
Bytes ecdsa_to_der(ByteView signature);

// For calls that no input can make fail. If one does, nothing after it can be trusted.
inline void must(bool succeeded, std::source_location where = std::source_location::current()) {
  if (!succeeded) throw std::runtime_error(std::string("OpenSSL failed in ") + where.function_name());
}

template <typename T>
T* must(T* object, std::source_location where = std::source_location::current()) {
  must(object != nullptr, where);
  return object;
}

// For calls that may well fail. An error left in this thread's queue would be blamed on some TLS connection.
inline bool attempt(bool succeeded) {
  if (!succeeded) ERR_clear_error();
  return succeeded;
}

}  // namespace tfaas::crypto
