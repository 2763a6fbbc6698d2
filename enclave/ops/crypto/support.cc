#include "enclave/ops/crypto/support.h"

#include <openssl/core_names.h>

#include <array>

namespace tfaas::ops {

void check(bool succeeded) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  throw Error{"OperationError", reason != nullptr ? reason : "the operation failed"};
}

ByteView bytes_up_to(const Arguments& arguments, int index, size_t max_bytes) {
  const ByteView bytes = arguments.bytes(index);
  if (bytes.size() > max_bytes) throw Error{"RangeError", "Expected at most " + std::to_string(max_bytes) + " bytes"};
  return bytes;
}

Bytes make_output(const Arguments& arguments, size_t size_bytes) {
  arguments.reserve(size_bytes);
  return Bytes(size_bytes, '\0');
}

void stop_if_interrupted(const Arguments& arguments) {
  if (arguments.is_interrupted()) throw Error{"OperationError", "The function was stopped"};
}

const char* one_of(const Arguments& arguments, int index, std::span<const char* const> names) {
  const std::string wanted = arguments.utf8(index);
  for (const char* name : names) {
    if (wanted == name) return name;
  }
  throw Error{"NotSupportedError", "\"" + wanted.substr(0, 64) + "\" is not offered"};
}

List to_list(std::span<const char* const> names) {
  List list;
  for (const char* name : names) list.emplace_back(Latin1{name});
  return list;
}

std::span<const char* const> digest_names() {
  static constexpr std::array kNames{"blake2b512", "blake2s256", "md5",      "md5-sha1", "ripemd160",
                                     "sha1",       "sha224",     "sha256",   "sha3-224", "sha3-256",
                                     "sha3-384",   "sha3-512",   "sha384",   "sha512",   "sha512-224",
                                     "sha512-256", "shake128",   "shake256", "sm3"};
  return kNames;
}

Digest digest_in(const Arguments& arguments, int index) {
  return Digest(check(EVP_MD_fetch(nullptr, one_of(arguments, index, digest_names()), nullptr)));
}

MacContext start_hmac(const EVP_MD* digest, ByteView key) {
  const Owned<EVP_MAC, EVP_MAC_free> hmac(must(EVP_MAC_fetch(nullptr, "HMAC", nullptr)));
  MacContext context(must(EVP_MAC_CTX_new(hmac.get())));
  const std::array parameters{
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, const_cast<char*>(EVP_MD_get0_name(digest)), 0),
      OSSL_PARAM_construct_end()};
  check(EVP_MAC_init(context.get(), unsigned_data(key), key.size(), parameters.data()) == 1);
  return context;
}

}  // namespace tfaas::ops
