#include "enclave/jwt/signature.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>

#include <algorithm>
#include <array>

#include "enclave/crypto/openssl/openssl.h"
#include "enclave/jwt/json.h"

namespace tfaas::jwt {
namespace {

using crypto::attempt;
using crypto::must;
using crypto::Owned;
using PublicKey = Owned<EVP_PKEY, EVP_PKEY_free>;
using Builder = Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free>;

struct Algorithm {
  std::string_view name;
  std::string_view key_type;
  const char* digest;
  std::string_view curve = "";
  size_t coordinate_bytes = 0;
};

constexpr std::array<Algorithm, 10> kAlgorithms{{
    {"RS256", "RSA", "SHA256"},
    {"RS384", "RSA", "SHA384"},
    {"RS512", "RSA", "SHA512"},
    {"PS256", "RSA", "SHA256"},
    {"PS384", "RSA", "SHA384"},
    {"PS512", "RSA", "SHA512"},
    {"ES256", "EC", "SHA256", "P-256", 32},
    {"ES384", "EC", "SHA384", "P-384", 48},
    {"EdDSA", "OKP", nullptr, "Ed25519", 32},
    {"Ed25519", "OKP", nullptr, "Ed25519", 32},
}};

// The upper bounds keep a hostile provider's key from making a verification slow.
constexpr int kMinModulusBits = 2048;
constexpr int kMaxModulusBits = 8192;
constexpr int kMaxExponentBits = 32;

const Algorithm* find_algorithm(std::string_view name) {
  const auto* found = std::ranges::find(kAlgorithms, name, &Algorithm::name);
  return found == kAlgorithms.end() ? nullptr : found;
}

PublicKey build_key(const char* type, const Builder& builder) {
  const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(must(OSSL_PARAM_BLD_to_param(builder.get())));
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(must(EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr)));
  must(EVP_PKEY_fromdata_init(context.get()) == 1);
  EVP_PKEY* key = nullptr;
  attempt(EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get()) == 1);
  return PublicKey(key);
}

Owned<BIGNUM, BN_free> read_number(std::string_view base64url) {
  const Bytes bytes = from_base64url(base64url).value_or("");
  return Owned<BIGNUM, BN_free>(must(BN_bin2bn(unsigned_data(bytes), static_cast<int>(bytes.size()), nullptr)));
}

PublicKey import_rsa(const proto::Jwk& key) {
  const auto modulus = read_number(key.n());
  const auto exponent = read_number(key.e());
  const int modulus_bits = BN_num_bits(modulus.get());
  const int exponent_bits = BN_num_bits(exponent.get());
  // With an exponent of 1, anyone could sign.
  if (modulus_bits < kMinModulusBits || modulus_bits > kMaxModulusBits || exponent_bits < 2 ||
      exponent_bits > kMaxExponentBits) {
    return nullptr;
  }
  const Builder builder(must(OSSL_PARAM_BLD_new()));
  must(OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get()) == 1);
  must(OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get()) == 1);
  return build_key("RSA", builder);
}

PublicKey import_point(const proto::Jwk& key, const Algorithm& algorithm) {
  const bool is_edwards = algorithm.key_type == "OKP";
  const Bytes x = from_base64url(key.x()).value_or("");
  const Bytes y = from_base64url(key.y()).value_or("");
  if (x.size() != algorithm.coordinate_bytes || (!is_edwards && y.size() != x.size())) return nullptr;
  const Bytes point = is_edwards ? x : "\4" + x + y;
  const Builder builder(must(OSSL_PARAM_BLD_new()));
  must(OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(), point.size()) == 1);
  if (is_edwards) return build_key("ED25519", builder);
  must(OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, key.crv().c_str(), 0) == 1);
  return build_key("EC", builder);
}

}  // namespace

bool is_algorithm(std::string_view name) { return find_algorithm(name) != nullptr; }

bool fits(const proto::Jwk& key, std::string_view algorithm) {
  const Algorithm* known = find_algorithm(algorithm);
  return known != nullptr && key.kty() == known->key_type && key.crv() == known->curve &&
         (key.alg().empty() || key.alg() == algorithm);
}

bool verify_signature(const proto::Jwk& key, std::string_view algorithm, ByteView message, ByteView signature) {
  if (!fits(key, algorithm)) return false;
  const Algorithm& known = *find_algorithm(algorithm);
  const bool is_rsa = known.key_type == "RSA";
  const PublicKey imported = is_rsa ? import_rsa(key) : import_point(key, known);
  if (!imported || (!is_rsa && signature.size() != 2 * known.coordinate_bytes)) return false;
  const Bytes encoded = known.key_type == "EC" ? crypto::ecdsa_to_der(signature) : Bytes(signature);

  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> digest(must(EVP_MD_CTX_new()));
  EVP_PKEY_CTX* options = nullptr;
  const auto use_pss = [&] {
    return EVP_PKEY_CTX_set_rsa_padding(options, RSA_PKCS1_PSS_PADDING) == 1 &&
           EVP_PKEY_CTX_set_rsa_pss_saltlen(options, RSA_PSS_SALTLEN_DIGEST) == 1;
  };
  return attempt(
      EVP_DigestVerifyInit_ex(digest.get(), &options, known.digest, nullptr, nullptr, imported.get(), nullptr) == 1 &&
      (!algorithm.starts_with("PS") || use_pss()) &&
      EVP_DigestVerify(digest.get(), unsigned_data(encoded), encoded.size(), unsigned_data(message), message.size()) ==
          1);
}

}  // namespace tfaas::jwt
