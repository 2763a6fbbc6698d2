#include "enclave/ops/crypto/key.h"

#include <openssl/core_names.h>

#include <algorithm>

namespace tfaas::ops {

Key::Key(Pkey key, bool is_private) : key_(std::move(key)), is_private_(is_private) {
  check(key_ != nullptr);
  if (std::ranges::none_of(kKeyTypes, [&](const char* type) { return EVP_PKEY_is_a(get(), type) == 1; })) {
    throw Error{"NotSupportedError", "This type of key is not offered"};
  }
  if (is_rsa()) check_rsa_sizes();
  if (EVP_PKEY_is_a(get(), "EC") == 1) check_point();
}

EVP_PKEY* Key::get_private() const {
  if (!is_private_) throw Error{"InvalidAccessError", "Expected a private key"};
  return get();
}

bool Key::is_rsa() const { return EVP_PKEY_is_a(get(), "RSA") == 1 || EVP_PKEY_is_a(get(), "RSA-PSS") == 1; }

Value Key::text(const char* parameter) const {
  std::array<char, 64> text{};
  if (EVP_PKEY_get_utf8_string_param(get(), parameter, text.data(), text.size(), nullptr) != 1) return {};
  return Latin1{text.data()};
}

// A small modulus can come with an exponent or a factor of any size.
void Key::check_rsa_sizes() const {
  OSSL_PARAM* exported = nullptr;
  check(EVP_PKEY_todata(get(), EVP_PKEY_KEYPAIR, &exported) == 1);
  const Owned<OSSL_PARAM, OSSL_PARAM_free> parts(exported);
  for (const OSSL_PARAM* part = parts.get(); part->key != nullptr; ++part) {
    if (part->data_size > kMaxRsaBits / 8) throw Error{"NotSupportedError", "RSA keys are limited to 8192 bits"};
  }
  // OpenSSL keeps a product for each further prime, which a short key can make megabytes of.
  if (OSSL_PARAM_locate(parts.get(), OSSL_PKEY_PARAM_RSA_FACTOR3) != nullptr) {
    throw Error{"NotSupportedError", "RSA keys are limited to two primes"};
  }
  check(EVP_PKEY_get_bits(get()) > 1);
}

void Key::check_point() const {
  const Value curve = text(OSSL_PKEY_PARAM_GROUP_NAME);
  const auto* name = std::get_if<Latin1>(&curve);
  if (name == nullptr || std::ranges::find(kCurves, name->text) == kCurves.end()) {
    throw Error{"NotSupportedError", "This curve is not offered"};
  }
  // Each of our curves has cofactor 1, which makes the quick check a full one.
  const PkeyContext context = context_for(get());
  check((is_private_ ? EVP_PKEY_check(context.get()) : EVP_PKEY_public_check_quick(context.get())) == 1);
  // However it came, it leaves in the form that every reader takes.
  check(EVP_PKEY_set_utf8_string_param(get(), OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT, "uncompressed") == 1);
  check(EVP_PKEY_set_int_param(get(), OSSL_PKEY_PARAM_EC_INCLUDE_PUBLIC, 1) == 1);
}

PkeyContext context_for(EVP_PKEY* key) { return PkeyContext(check(EVP_PKEY_CTX_new_from_pkey(nullptr, key, nullptr))); }

Number number_in(const Arguments& arguments, int index) {
  // Some writers put a zero in front.
  const ByteView bytes = bytes_up_to(arguments, index, (kMaxRsaBits / 8) + 1);
  return Number(must(BN_bin2bn(unsigned_data(bytes), static_cast<int>(bytes.size()), nullptr)));
}

}  // namespace tfaas::ops
