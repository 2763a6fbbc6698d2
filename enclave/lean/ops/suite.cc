// WebCrypto for the realm's suite, on Mbed TLS. enclave/api/lean/web/crypto/ is the other side.
//
// No op keeps state, and none holds the library's lock while it works: a function could stall every connection by it.
// So these use contexts of their own, and take long inputs in pieces, between which the function can be stopped.
#define MBEDTLS_DECLARE_PRIVATE_IDENTIFIERS
#include <mbedtls/private/ecdsa.h>
#include <mbedtls/private/ecp.h>
#include <mbedtls/private/gcm.h>

#include <algorithm>

#include "enclave/base/limits.h"
#include "enclave/crypto/mbedtls/mbedtls.h"
#include "enclave/crypto/sha256_stream.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

constexpr size_t kPieceBytes = 16 * kKiB;
constexpr size_t kHashBlockBytes = 64;
constexpr size_t kScalarBytes = 32;
constexpr size_t kPointBytes = 65;

void check(bool holds, const char* message = "The operation failed") {
  if (!holds) throw Error{"OperationError", message};
}

template <typename T, void (*kInit)(T*), void (*kFree)(T*)>
struct Held : T {
  Held() : T() { kInit(this); }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() { kFree(this); }
};

template <typename Use>
void in_pieces(const Arguments& arguments, ByteView bytes, Use use) {
  for (size_t start = 0; start < bytes.size(); start += kPieceBytes) {
    check(!arguments.is_interrupted());
    use(bytes.substr(start, kPieceBytes), start);
  }
}

Value fill_random(const Arguments& arguments) {
  const std::span<char> target = arguments.writable(0);
  in_pieces(arguments, {target.data(), target.size()}, [&](ByteView piece, size_t start) {
    std::ranges::copy(crypto::random_bytes(piece.size()), target.subspan(start).begin());
  });
  return {};
}

Value secrets_equal(const Arguments& arguments) { return crypto::is_same_mac(arguments.bytes(0), arguments.bytes(1)); }

Bytes hash_of(const Arguments& arguments, ByteView data) {
  crypto::Sha256Stream stream;
  in_pieces(arguments, data, [&](ByteView piece, size_t) { stream.add(piece); });
  return stream.hash();
}

void start_mac(psa_mac_operation_t* mac) { *mac = psa_mac_operation_init(); }
void end_mac(psa_mac_operation_t* mac) { psa_mac_abort(mac); }

Bytes mac_of(const Arguments& arguments, ByteView key, ByteView data) {
  constexpr psa_algorithm_t kHmac = PSA_ALG_HMAC(PSA_ALG_SHA_256);
  // As HMAC itself would. The library takes neither an empty key nor a very long one.
  Bytes block = key.size() > kHashBlockBytes ? hash_of(arguments, key) : Bytes(key);
  block.resize(kHashBlockBytes);
  Held<psa_mac_operation_t, start_mac, end_mac> mac;
  {
    const crypto::MbedLock lock;
    check(psa_mac_sign_setup(&mac, crypto::MbedKey(PSA_KEY_TYPE_HMAC, kHmac, block).id(), kHmac) == PSA_SUCCESS);
  }
  in_pieces(arguments, data, [&](ByteView piece, size_t) {
    check(psa_mac_update(&mac, unsigned_data(piece), piece.size()) == PSA_SUCCESS);
  });
  Bytes output(crypto::kHashBytes, '\0');
  size_t size_bytes = 0;
  check(psa_mac_sign_finish(&mac, writable_data(output), output.size(), &size_bytes) == PSA_SUCCESS);
  return output;
}

Value sha256(const Arguments& arguments) { return Buffer{hash_of(arguments, arguments.bytes(0))}; }

// (key, data)
Value hmac_sha256(const Arguments& arguments) {
  return Buffer{mac_of(arguments, arguments.bytes(0), arguments.bytes(1))};
}

// (key, salt, info, size). The second half does hold the lock, for at most 255 short hashes.
Value hkdf_sha256(const Arguments& arguments) {
  const auto size_bytes = static_cast<size_t>(arguments.integer(3, 0, 255 * crypto::kHashBytes));
  check(arguments.bytes(2).size() <= kKiB, "The info is at most 1,024 bytes");
  const Bytes key = mac_of(arguments, arguments.bytes(1), arguments.bytes(0));
  return Buffer{size_bytes == 0 ? Bytes() : crypto::hkdf_expand(key, arguments.bytes(2), size_bytes)};
}

// (whether to encrypt, key, iv, associated data, data) -> [output, tag]. The caller compares the tag.
Value aes_gcm(const Arguments& arguments) {
  const ByteView key = arguments.bytes(1);
  const ByteView iv = arguments.bytes(2);
  const ByteView data = arguments.bytes(4);
  check(key.size() <= crypto::kKeyBytes && !iv.empty() && iv.size() <= kKiB, "The iv must have 1 to 1,024 bytes");
  arguments.reserve(data.size());
  Held<mbedtls_gcm_context, mbedtls_gcm_init, mbedtls_gcm_free> gcm;
  const int mode = arguments.boolean(0) ? MBEDTLS_GCM_ENCRYPT : MBEDTLS_GCM_DECRYPT;
  check(mbedtls_gcm_setkey(&gcm, MBEDTLS_CIPHER_ID_AES, unsigned_data(key), 8 * key.size()) == 0);
  check(mbedtls_gcm_starts(&gcm, mode, unsigned_data(iv), iv.size()) == 0);
  in_pieces(arguments, arguments.bytes(3), [&](ByteView piece, size_t) {
    check(mbedtls_gcm_update_ad(&gcm, unsigned_data(piece), piece.size()) == 0);
  });
  Bytes output(data.size(), '\0');
  Bytes tag(crypto::kTagBytes, '\0');
  size_t written_bytes = 0;
  in_pieces(arguments, data, [&](ByteView piece, size_t start) {
    check(mbedtls_gcm_update(&gcm, unsigned_data(piece), piece.size(), writable_data(output) + start, piece.size(),
                             &written_bytes) == 0 &&
          written_bytes == piece.size());
  });
  check(mbedtls_gcm_finish(&gcm, nullptr, 0, &written_bytes, writable_data(tag), tag.size()) == 0);
  List results;
  results.emplace_back(Buffer{std::move(output)});
  results.emplace_back(Buffer{std::move(tag)});
  return results;
}

int draw(void*, unsigned char* output, size_t size_bytes) noexcept {
  std::ranges::copy(crypto::random_bytes(size_bytes), output);
  return 0;
}

struct Curve : Held<mbedtls_ecp_group, mbedtls_ecp_group_init, mbedtls_ecp_group_free> {
  Curve() { check(mbedtls_ecp_group_load(this, MBEDTLS_ECP_DP_SECP256R1) == 0); }
};

struct Scalar : Held<mbedtls_mpi, mbedtls_mpi_init, mbedtls_mpi_free> {
  Scalar() = default;
  explicit Scalar(ByteView bytes) {
    check(bytes.size() == kScalarBytes && mbedtls_mpi_read_binary(this, unsigned_data(bytes), bytes.size()) == 0);
  }

  [[nodiscard]] Bytes bytes() const {
    Bytes output(kScalarBytes, '\0');
    check(mbedtls_mpi_write_binary(this, writable_data(output), output.size()) == 0);
    return output;
  }
};

struct Point : Held<mbedtls_ecp_point, mbedtls_ecp_point_init, mbedtls_ecp_point_free> {
  Point() = default;
  Point(const Curve& curve, ByteView bytes) {
    check(mbedtls_ecp_point_read_binary(&curve, this, unsigned_data(bytes), bytes.size()) == 0 &&
              mbedtls_ecp_check_pubkey(&curve, this) == 0,
          "The point is not on the curve");
  }

  [[nodiscard]] Bytes bytes(const Curve& curve) const {
    Bytes output(kPointBytes, '\0');
    size_t size_bytes = 0;
    check(mbedtls_ecp_point_write_binary(&curve, this, MBEDTLS_ECP_PF_UNCOMPRESSED, &size_bytes, writable_data(output),
                                         output.size()) == 0 &&
          size_bytes == kPointBytes);
    return output;
  }
};

Bytes multiply(Curve& curve, const Scalar& scalar, const mbedtls_ecp_point& point) {
  Point product;
  check(mbedtls_ecp_mul(&curve, &product, &scalar, &point, draw, nullptr) == 0);
  return product.bytes(curve);
}

// (scalar) -> its public point, or nothing if it is out of range
Value p256_point(const Arguments& arguments) {
  Curve curve;
  const Scalar scalar(arguments.bytes(0));
  if (mbedtls_ecp_check_privkey(&curve, &scalar) != 0) return {};
  return Buffer{multiply(curve, scalar, curve.G)};
}

Value p256_check_point(const Arguments& arguments) {
  const Curve curve;
  return Buffer{Point(curve, arguments.bytes(0)).bytes(curve)};
}

// (our scalar, their point) -> the product's x
Value p256_agree(const Arguments& arguments) {
  Curve curve;
  return Buffer{multiply(curve, Scalar(arguments.bytes(0)), Point(curve, arguments.bytes(1))).substr(1, kScalarBytes)};
}

// (scalar, digest) -> r and s
Value p256_sign(const Arguments& arguments) {
  Curve curve;
  const Scalar key(arguments.bytes(0));
  const ByteView digest = arguments.bytes(1);
  Scalar r;
  Scalar s;
  check(mbedtls_ecdsa_sign(&curve, &r, &s, &key, unsigned_data(digest), digest.size(), draw, nullptr) == 0);
  return Buffer{r.bytes() + s.bytes()};
}

// (point, digest, r and s)
Value p256_verify(const Arguments& arguments) {
  Curve curve;
  const Point key(curve, arguments.bytes(0));
  const ByteView digest = arguments.bytes(1);
  const ByteView signature = arguments.bytes(2);
  if (signature.size() != 2 * kScalarBytes) return false;
  const Scalar r(signature.substr(0, kScalarBytes));
  const Scalar s(signature.substr(kScalarBytes));
  return mbedtls_ecdsa_verify(&curve, unsigned_data(digest), digest.size(), &key, &r, &s) == 0;
}

}  // namespace

std::span<const Op> suite_ops() {
  static constexpr std::array kOps{
      Op{"fillRandom", fill_random}, Op{"secretsEqual", secrets_equal}, Op{"sha256", sha256},
      Op{"hmacSha256", hmac_sha256}, Op{"hkdfSha256", hkdf_sha256},     Op{"aesGcm", aes_gcm},
      Op{"p256Point", p256_point},   Op{"p256Agree", p256_agree},       Op{"p256CheckPoint", p256_check_point},
      Op{"p256Sign", p256_sign},     Op{"p256Verify", p256_verify},
  };
  return kOps;
}

}  // namespace tfaas::ops
