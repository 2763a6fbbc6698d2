// What the cryptographic ops share. Algorithms are looked up in fixed lists, so no name that a function gives
// reaches OpenSSL unchecked.
#pragma once

#include <openssl/evp.h>

#include "enclave/crypto/openssl/openssl.h"
#include "enclave/ops/op.h"

namespace tfaas::ops {

using crypto::must;
using crypto::Owned;

using Digest = Owned<EVP_MD, EVP_MD_free>;
using DigestContext = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;
using MacContext = Owned<EVP_MAC_CTX, EVP_MAC_CTX_free>;

// OpenSSL queues errors even in some calls that succeed, and TLS on this thread would take them for its own.
template <Value (*run)(const Arguments&)>
Value leaving_no_errors(const Arguments& arguments) {
  const struct Clear {
    ~Clear() { ERR_clear_error(); }
  } clear;
  return run(arguments);
}

// Throws an OperationError with OpenSSL's reason.
void check(bool succeeded);

template <typename T>
T* check(T* object) {
  check(object != nullptr);
  return object;
}

// Throws a RangeError that names the limit.
ByteView bytes_up_to(const Arguments& arguments, int index, size_t max_bytes);
// Zeroed, and within the function's memory.
Bytes make_output(const Arguments& arguments, size_t size_bytes);
void stop_if_interrupted(const Arguments& arguments);

// Throws a NotSupportedError unless the argument is one of `names`.
const char* one_of(const Arguments& arguments, int index, std::span<const char* const> names);
List to_list(std::span<const char* const> names);

std::span<const char* const> digest_names();
Digest digest_in(const Arguments& arguments, int index);
MacContext start_hmac(const EVP_MD* digest, ByteView key);

inline constexpr size_t kPieceBytes = 1 << 20;

// So that a function can be stopped part of the way through a large input.
template <typename Consume>
void in_pieces(const Arguments& arguments, ByteView data, Consume consume) {
  for (size_t offset = 0; offset < data.size(); offset += kPieceBytes) {
    if (offset > 0) stop_if_interrupted(arguments);
    consume(data.substr(offset, kPieceBytes));
  }
}

}  // namespace tfaas::ops
