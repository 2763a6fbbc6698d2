// Signatures, RSA encryption and key agreement.
#include <openssl/ec.h>
#include <openssl/rsa.h>

#include <utility>

#include "enclave/ops/crypto/key.h"
#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

// EdDSA takes its message in one piece, and cannot be stopped in it.
constexpr size_t kMaxMessageBytes = 256 << 20;
constexpr size_t kMaxLabelBytes = 1 << 20;
constexpr size_t kMaxNumberBytes = kMaxRsaBits / 8;

using Signature = Owned<ECDSA_SIG, ECDSA_SIG_free>;

// Asks `produce` for the size of its output, and then for the output.
template <typename Produce>
Value output_of(Produce produce) {
  size_t size = 0;
  check(produce(nullptr, &size) == 1);
  Bytes output(size, '\0');
  check(produce(writable_data(output), &size) == 1);
  output.resize(size);
  return Buffer{std::move(output)};
}

void set_padding(EVP_PKEY_CTX* context, const Arguments& arguments, int index) {
  check(EVP_PKEY_CTX_set_rsa_padding(
            context, static_cast<int>(arguments.integer(index, RSA_PKCS1_PADDING, RSA_PKCS1_PSS_PADDING))) == 1);
}

// The ops on a digest start with (key, the digest's name, the digest, RSA padding?, PSS salt size?).
PkeyContext start_on_digest(const Arguments& arguments, EVP_PKEY* key, int (*start)(EVP_PKEY_CTX*)) {
  PkeyContext context = context_for(key);
  check(start(context.get()) == 1);
  if (arguments.has(3)) set_padding(context.get(), arguments, 3);
  const Digest digest = digest_in(arguments, 1);
  check(EVP_PKEY_CTX_set_signature_md(context.get(), digest.get()) == 1);
  check(std::cmp_equal(arguments.bytes(2).size(), EVP_MD_get_size(digest.get())));
  if (arguments.has(4)) {
    const auto salt_bytes = static_cast<int>(arguments.integer(4, RSA_PSS_SALTLEN_MAX, kMaxNumberBytes));
    check(EVP_PKEY_CTX_set_rsa_pss_saltlen(context.get(), salt_bytes) == 1);
  }
  return context;
}

Value sign_digest(const Arguments& arguments) {
  const PkeyContext context = start_on_digest(arguments, arguments.resource<Key>(0).get_private(), EVP_PKEY_sign_init);
  const ByteView digest = arguments.bytes(2);
  return output_of([&](unsigned char* output, size_t* size) {
    return EVP_PKEY_sign(context.get(), output, size, unsigned_data(digest), digest.size());
  });
}

// (..., signature)
Value verify_digest(const Arguments& arguments) {
  const PkeyContext context = start_on_digest(arguments, arguments.resource<Key>(0).get(), EVP_PKEY_verify_init);
  const ByteView digest = arguments.bytes(2);
  const ByteView signature = arguments.bytes(5);
  return signature.size() <= kMaxNumberBytes &&
         EVP_PKEY_verify(context.get(), unsigned_data(signature), signature.size(), unsigned_data(digest),
                         digest.size()) == 1;
}

// (key, message)
Value sign_message(const Arguments& arguments) {
  const DigestContext context(must(EVP_MD_CTX_new()));
  const ByteView message = bytes_up_to(arguments, 1, kMaxMessageBytes);
  check(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, arguments.resource<Key>(0).get_private()) == 1);
  return output_of([&](unsigned char* output, size_t* size) {
    return EVP_DigestSign(context.get(), output, size, unsigned_data(message), message.size());
  });
}

// (key, message, signature)
Value verify_message(const Arguments& arguments) {
  const DigestContext context(must(EVP_MD_CTX_new()));
  const ByteView message = bytes_up_to(arguments, 1, kMaxMessageBytes);
  const ByteView signature = arguments.bytes(2);
  check(EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, arguments.resource<Key>(0).get()) == 1);
  return signature.size() <= kMaxNumberBytes &&
         EVP_DigestVerify(context.get(), unsigned_data(signature), signature.size(), unsigned_data(message),
                          message.size()) == 1;
}

// (an ECDSA signature in DER, the size of a scalar) -> r and s, side by side
Value signature_to_pair(const Arguments& arguments) {
  const ByteView der = bytes_up_to(arguments, 0, kMaxNumberBytes);
  const auto size = static_cast<int>(arguments.integer(1, 1, kMaxNumberBytes));
  const unsigned char* cursor = unsigned_data(der);
  const Signature signature(check(d2i_ECDSA_SIG(nullptr, &cursor, static_cast<long>(der.size()))));
  Bytes pair(2 * size, '\0');
  check(BN_bn2binpad(ECDSA_SIG_get0_r(signature.get()), writable_data(pair), size) == size);
  check(BN_bn2binpad(ECDSA_SIG_get0_s(signature.get()), writable_data(pair) + size, size) == size);
  return Buffer{std::move(pair)};
}

// (r, s) -> DER
Value signature_from_pair(const Arguments& arguments) {
  const Signature signature(must(ECDSA_SIG_new()));
  Number r = number_in(arguments, 0);
  Number s = number_in(arguments, 1);
  must(ECDSA_SIG_set0(signature.get(), r.release(), s.release()) == 1);
  return output_of([&](unsigned char* output, size_t* size) {
    const int written = i2d_ECDSA_SIG(signature.get(), output != nullptr ? &output : nullptr);
    *size = written;
    return written > 0 ? 1 : 0;
  });
}

// (key, data, padding, OAEP's digest?, OAEP's label?)
template <auto start, auto run, bool kNeedsPrivateKey>
Value apply_rsa(const Arguments& arguments) {
  const auto& key = arguments.resource<Key>(0);
  if (!key.is_rsa()) throw Error{"InvalidAccessError", "Expected an RSA key"};
  const PkeyContext context = context_for(kNeedsPrivateKey ? key.get_private() : key.get());
  check(start(context.get()) == 1);
  set_padding(context.get(), arguments, 2);
  if (arguments.has(3))
    check(EVP_PKEY_CTX_set_rsa_oaep_md_name(context.get(), one_of(arguments, 3, digest_names()), nullptr) == 1);
  if (arguments.has(4)) {
    const ByteView label = bytes_up_to(arguments, 4, kMaxLabelBytes);
    const std::array parameters{
        OSSL_PARAM_construct_octet_string("oaep-label", const_cast<char*>(label.data()), label.size()),
        OSSL_PARAM_construct_end()};
    check(EVP_PKEY_CTX_set_params(context.get(), parameters.data()) == 1);
  }
  const ByteView data = bytes_up_to(arguments, 1, kPieceBytes);
  return output_of([&](unsigned char* output, size_t* size) {
    return run(context.get(), output, size, unsigned_data(data), data.size());
  });
}

// (our key, their key)
Value agree(const Arguments& arguments) {
  const PkeyContext context = context_for(arguments.resource<Key>(0).get_private());
  check(EVP_PKEY_derive_init(context.get()) == 1);
  // Their point was checked when their key was made.
  check(EVP_PKEY_derive_set_peer_ex(context.get(), arguments.resource<Key>(1).get(), 0) == 1);
  return output_of([&](unsigned char* output, size_t* size) { return EVP_PKEY_derive(context.get(), output, size); });
}

}  // namespace

std::span<const Op> key_use_ops() {
  static constexpr std::array kOps{
      Op{"signDigest", leaving_no_errors<sign_digest>, true},
      Op{"verifyDigest", leaving_no_errors<verify_digest>},
      Op{"signMessage", leaving_no_errors<sign_message>, true},
      Op{"verifyMessage", leaving_no_errors<verify_message>},
      Op{"signatureToPair", leaving_no_errors<signature_to_pair>},
      Op{"signatureFromPair", leaving_no_errors<signature_from_pair>},
      Op{"rsaEncrypt", leaving_no_errors<apply_rsa<EVP_PKEY_encrypt_init, EVP_PKEY_encrypt, false>>, true},
      Op{"rsaDecrypt", leaving_no_errors<apply_rsa<EVP_PKEY_decrypt_init, EVP_PKEY_decrypt, true>>},
      Op{"rsaSign", leaving_no_errors<apply_rsa<EVP_PKEY_sign_init, EVP_PKEY_sign, true>>},
      Op{"rsaRecover", leaving_no_errors<apply_rsa<EVP_PKEY_verify_recover_init, EVP_PKEY_verify_recover, false>>},
      Op{"agree", leaving_no_errors<agree>},
  };
  return kOps;
}

}  // namespace tfaas::ops
