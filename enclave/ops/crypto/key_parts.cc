// Makes keys, anew or from their numbers, and takes them apart.
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>

#include "enclave/ops/crypto/key.h"
#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

constexpr std::array kRsaParts{
    "n", "e", "d", "rsa-factor1", "rsa-factor2", "rsa-exponent1", "rsa-exponent2", "rsa-coefficient1"};
constexpr std::array kRawKeyTypes{"ED25519", "ED448", "X25519", "X448"};
constexpr size_t kMaxPointBytes = 256;

using Builder = Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free>;
using Group = Owned<EC_GROUP, EC_GROUP_free>;
using Point = Owned<EC_POINT, EC_POINT_free>;

PkeyContext context_for_type(const char* type) {
  return PkeyContext(check(EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr)));
}

void set_rsa_options(EVP_PKEY_CTX* context, const Arguments& arguments) {
  const Number exponent = number_in(arguments, 2);
  check(BN_is_odd(exponent.get()) != 0 && BN_num_bits(exponent.get()) > 1 && BN_num_bits(exponent.get()) <= 64);
  check(EVP_PKEY_CTX_set_rsa_keygen_bits(context, static_cast<int>(arguments.integer(1, 512, kMaxRsaBits))) == 1);
  check(EVP_PKEY_CTX_set1_rsa_keygen_pubexp(context, exponent.get()) == 1);
  if (arguments.has(3)) {
    check(EVP_PKEY_CTX_set_rsa_pss_keygen_md_name(context, one_of(arguments, 3, digest_names()), nullptr) == 1);
    check(EVP_PKEY_CTX_set_rsa_pss_keygen_mgf1_md_name(context, one_of(arguments, 4, digest_names())) == 1);
    check(EVP_PKEY_CTX_set_rsa_pss_keygen_saltlen(context, static_cast<int>(arguments.integer(5, 0, kMaxRsaBits))) ==
          1);
  }
}

// ("EC", curve), ("RSA", bits, exponent), ("RSA-PSS", bits, exponent, digest?, mask's digest?, salt size?) or (type)
Value generate_key(const Arguments& arguments) {
  const std::string_view type = one_of(arguments, 0, kKeyTypes);
  const PkeyContext context = context_for_type(std::string(type).c_str());
  check(EVP_PKEY_keygen_init(context.get()) == 1);
  if (type == "EC") check(EVP_PKEY_CTX_set_group_name(context.get(), one_of(arguments, 1, kCurves)) == 1);
  if (type.starts_with("RSA")) set_rsa_options(context.get(), arguments);
  EVP_PKEY_CTX_set_app_data(context.get(), const_cast<Arguments*>(&arguments));
  EVP_PKEY_CTX_set_cb(context.get(), [](EVP_PKEY_CTX* running) {
    return static_cast<const Arguments*>(EVP_PKEY_CTX_get_app_data(running))->is_interrupted() ? 0 : 1;
  });
  EVP_PKEY* key = nullptr;
  check(EVP_PKEY_generate(context.get(), &key) == 1);
  return std::make_unique<Key>(Pkey(key), true);
}

Value build_key(const char* type, const Builder& builder, bool is_private) {
  const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(must(OSSL_PARAM_BLD_to_param(builder.get())));
  const PkeyContext context = context_for_type(type);
  EVP_PKEY* key = nullptr;
  check(EVP_PKEY_fromdata_init(context.get()) == 1);
  check(EVP_PKEY_fromdata(context.get(), &key, is_private ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY, parameters.get()) ==
        1);
  return std::make_unique<Key>(Pkey(key), is_private);
}

// (n, e) or (n, e, d, p, q, dp, dq, qi)
Value make_rsa_key(const Arguments& arguments) {
  const bool is_private = arguments.has(2);
  const Builder builder(must(OSSL_PARAM_BLD_new()));
  std::array<Number, kRsaParts.size()> numbers;
  for (size_t index = 0; index < (is_private ? kRsaParts.size() : 2); ++index) {
    numbers.at(index) = number_in(arguments, static_cast<int>(index));
    check(BN_is_zero(numbers.at(index).get()) == 0);
    must(OSSL_PARAM_BLD_push_BN(builder.get(), kRsaParts.at(index), numbers.at(index).get()) == 1);
  }
  return build_key("RSA", builder, is_private);
}

// (curve, public point, private scalar?)
Value make_ec_key(const Arguments& arguments) {
  const Builder builder(must(OSSL_PARAM_BLD_new()));
  const ByteView point = bytes_up_to(arguments, 1, kMaxPointBytes);
  const Number scalar = arguments.has(2) ? number_in(arguments, 2) : nullptr;
  must(OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, one_of(arguments, 0, kCurves), 0) ==
       1);
  must(OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(), point.size()) == 1);
  if (scalar) must(OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_PRIV_KEY, scalar.get()) == 1);
  return build_key("EC", builder, scalar != nullptr);
}

// (type, bytes, whether they are private)
Value make_raw_key(const Arguments& arguments) {
  const char* type = one_of(arguments, 0, kRawKeyTypes);
  const ByteView bytes = bytes_up_to(arguments, 1, kMaxPointBytes);
  const bool is_private = arguments.boolean(2);
  const auto make = is_private ? EVP_PKEY_new_raw_private_key_ex : EVP_PKEY_new_raw_public_key_ex;
  return std::make_unique<Key>(Pkey(make(nullptr, type, nullptr, unsigned_data(bytes), bytes.size())), is_private);
}

// (curve, private scalar) -> the public point, uncompressed
Value ec_public_point(const Arguments& arguments) {
  const Group group(must(EC_GROUP_new_by_curve_name(OBJ_sn2nid(one_of(arguments, 0, kCurves)))));
  const Point point(must(EC_POINT_new(group.get())));
  check(EC_POINT_mul(group.get(), point.get(), number_in(arguments, 1).get(), nullptr, nullptr, nullptr) == 1);
  Bytes output(kMaxPointBytes, '\0');
  output.resize(EC_POINT_point2oct(group.get(), point.get(), POINT_CONVERSION_UNCOMPRESSED, writable_data(output),
                                   output.size(), nullptr));
  return Buffer{std::move(output)};
}

// (key) -> [type, bits, curve?, and for RSA-PSS: digest?, mask's digest?, salt size?]
Value describe_key(const Arguments& arguments) {
  const auto& key = arguments.resource<Key>(0);
  List facts;
  facts.emplace_back(Latin1{check(EVP_PKEY_get0_type_name(key.get()))});
  facts.emplace_back(static_cast<double>(EVP_PKEY_get_bits(key.get())));
  for (const char* name : {OSSL_PKEY_PARAM_GROUP_NAME, OSSL_PKEY_PARAM_RSA_DIGEST, OSSL_PKEY_PARAM_RSA_MGF1_DIGEST}) {
    facts.push_back(key.text(name));
  }
  int salt_bytes = 0;
  if (EVP_PKEY_get_int_param(key.get(), OSSL_PKEY_PARAM_RSA_PSS_SALTLEN, &salt_bytes) == 1) {
    facts.emplace_back(static_cast<double>(salt_bytes));
  }
  return facts;
}

Value key_number(const Key& key, const char* name, int size_bytes) {
  BIGNUM* found = nullptr;
  check(EVP_PKEY_get_bn_param(key.get(), name, &found) == 1);
  const Number number(found);
  Bytes bytes(std::max(size_bytes, BN_num_bytes(found)), '\0');
  must(BN_bn2binpad(found, writable_data(bytes), static_cast<int>(bytes.size())) >= 0);
  return Buffer{std::move(bytes)};
}

Value key_bytes(const Key& key, const char* name) {
  Bytes bytes(kMaxPointBytes, '\0');
  size_t size = 0;
  check(EVP_PKEY_get_octet_string_param(key.get(), name, writable_data(bytes), bytes.size(), &size) == 1);
  return Buffer{bytes.substr(0, size)};
}

// (key, whether to give the private parts too) -> what the op that makes such a key takes, less the curve or type
Value key_parts(const Arguments& arguments) {
  const auto& key = arguments.resource<Key>(0);
  const bool is_private = arguments.boolean(1);
  List parts;
  if (key.is_rsa()) {
    for (const char* name : std::span(kRsaParts).first(is_private ? kRsaParts.size() : 2))
      parts.push_back(key_number(key, name, 0));
    return parts;
  }
  const bool is_ec = EVP_PKEY_is_a(key.get(), "EC") == 1;
  parts.push_back(key_bytes(key, is_ec ? OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY : OSSL_PKEY_PARAM_PUB_KEY));
  if (is_private) {
    parts.push_back(is_ec ? key_number(key, OSSL_PKEY_PARAM_PRIV_KEY, (EVP_PKEY_get_bits(key.get()) + 7) / 8)
                          : key_bytes(key, OSSL_PKEY_PARAM_PRIV_KEY));
  }
  return parts;
}

Value list_curves(const Arguments& /*arguments*/) { return to_list(kCurves); }

}  // namespace

std::span<const Op> key_part_ops() {
  static constexpr std::array kOps{
      Op{"listCurves", list_curves},
      Op{"generateKey", leaving_no_errors<generate_key>, true},
      Op{"makeRsaKey", leaving_no_errors<make_rsa_key>},
      Op{"makeEcKey", leaving_no_errors<make_ec_key>},
      Op{"makeRawKey", leaving_no_errors<make_raw_key>},
      Op{"ecPublicPoint", leaving_no_errors<ec_public_point>},
      Op{"describeKey", leaving_no_errors<describe_key>},
      Op{"keyParts", leaving_no_errors<key_parts>},
  };
  return kOps;
}

}  // namespace tfaas::ops
