// Key derivation. What OpenSSL cannot be stopped in the middle of is held to a second or two.
#include <openssl/core_names.h>
#include <openssl/kdf.h>

#include <algorithm>

#include "enclave/ops/crypto/support.h"
#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

constexpr size_t kMaxInputBytes = 1 << 20;
constexpr size_t kMaxOutputBytes = 16 << 20;

// (digest, password, salt, iterations, size in bytes). RFC 8018, 5.2. OpenSSL's own loop cannot be interrupted,
// and a cap on it would refuse either sound parameters or too little.
Value pbkdf2(const Arguments& arguments) {
  const MacContext hmac = start_hmac(digest_in(arguments, 0).get(), bytes_up_to(arguments, 1, kMaxInputBytes));
  const ByteView salt = bytes_up_to(arguments, 2, kMaxInputBytes);
  const int64_t iterations = arguments.integer(3, 1, UINT32_MAX);
  Bytes output = make_output(arguments, arguments.integer(4, 0, kMaxOutputBytes));
  const size_t block_bytes = EVP_MAC_CTX_get_mac_size(hmac.get());
  check(block_bytes > 0);

  for (size_t offset = 0; offset < output.size(); offset += block_bytes) {
    Bytes link(salt);
    append_u32_be(link, (offset / block_bytes) + 1);
    const size_t wanted_bytes = std::min(block_bytes, output.size() - offset);
    for (int64_t iteration = 0; iteration < iterations; ++iteration) {
      if (iteration % 1024 == 0) stop_if_interrupted(arguments);
      check(EVP_MAC_init(hmac.get(), nullptr, 0, nullptr) == 1);
      check(EVP_MAC_update(hmac.get(), unsigned_data(link), link.size()) == 1);
      link.resize(block_bytes);
      size_t written_bytes = 0;
      check(EVP_MAC_final(hmac.get(), writable_data(link), &written_bytes, link.size()) == 1);
      char* block = output.data() + offset;
      std::transform(block, block + wanted_bytes, link.data(), block, std::bit_xor<>());
    }
  }
  return Buffer{std::move(output)};
}

OSSL_PARAM input_parameter(const char* name, const Arguments& arguments, int index) {
  const ByteView bytes = bytes_up_to(arguments, index, kMaxInputBytes);
  return OSSL_PARAM_construct_octet_string(name, const_cast<char*>(bytes.data()), bytes.size());
}

// (digest, key, salt, info, size in bytes)
Value hkdf(const Arguments& arguments) {
  const char* digest = one_of(arguments, 0, digest_names());
  const std::array parameters{OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, const_cast<char*>(digest), 0),
                              input_parameter(OSSL_KDF_PARAM_KEY, arguments, 1),
                              input_parameter(OSSL_KDF_PARAM_SALT, arguments, 2),
                              input_parameter(OSSL_KDF_PARAM_INFO, arguments, 3), OSSL_PARAM_construct_end()};
  Bytes output = make_output(arguments, arguments.integer(4, 0, 255 * EVP_MAX_MD_SIZE));
  const Owned<EVP_KDF, EVP_KDF_free> kdf(must(EVP_KDF_fetch(nullptr, "HKDF", nullptr)));
  const Owned<EVP_KDF_CTX, EVP_KDF_CTX_free> context(must(EVP_KDF_CTX_new(kdf.get())));
  check(output.empty() || EVP_KDF_derive(context.get(), writable_data(output), output.size(), parameters.data()) == 1);
  return Buffer{std::move(output)};
}

// (password, salt, N, r, p, size in bytes)
Value scrypt(const Arguments& arguments) {
  constexpr int64_t kMaxWork = 1 << 22;
  constexpr int64_t kMaxLanes = 1 << 10;
  constexpr int64_t kMaxSaltOrOutputBytes = 1 << 16;
  const ByteView password = bytes_up_to(arguments, 0, kMaxInputBytes);
  const ByteView salt = bytes_up_to(arguments, 1, kMaxSaltOrOutputBytes);
  const int64_t cost = arguments.integer(2, 2, kMaxWork);
  const int64_t block_size = arguments.integer(3, 1, kMaxLanes);
  const int64_t parallelism = arguments.integer(4, 1, kMaxLanes);
  if (block_size * parallelism > kMaxLanes || cost * block_size * parallelism > kMaxWork) {
    throw Error{"RangeError", "scrypt is limited to N * r * p <= 2^22 and r * p <= 2^10"};
  }
  const int64_t memory_bytes = 128 * block_size * (cost + parallelism + 2);
  arguments.reserve(memory_bytes);
  Bytes output = make_output(arguments, arguments.integer(5, 0, kMaxSaltOrOutputBytes));
  check(output.empty() ||
        EVP_PBE_scrypt(password.data(), password.size(), unsigned_data(salt), salt.size(), cost, block_size,
                       parallelism, memory_bytes, writable_data(output), output.size()) == 1);
  return Buffer{std::move(output)};
}

}  // namespace

std::span<const Op> kdf_ops() {
  static constexpr std::array kOps{
      Op{"pbkdf2", leaving_no_errors<pbkdf2>},
      Op{"hkdf", leaving_no_errors<hkdf>},
      Op{"scrypt", leaving_no_errors<scrypt>},
  };
  return kOps;
}

}  // namespace tfaas::ops
