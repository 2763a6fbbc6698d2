#include "enclave/crypto/plain_certificate.h"

#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {
namespace {

constexpr size_t kCoordinateBytes = 32;

Bytes ecdsa_with_sha256() { return der::sequence(der::oid("1.2.840.10045.4.3.2")); }
Bytes bit_string(ByteView bytes) { return der::write(der::kBitString, Bytes(1, '\0').append(bytes)); }
Bytes serial_of(const Party& party) { return der::integer(sha256(party.key.public_key()).substr(0, 16)); }

Bytes distinguished_name(const Party& party) {
  const Bytes common_name = der::sequence(der::oid("2.5.4.3") + der::write(der::kUtf8String, party.common_name));
  return der::sequence(der::write(der::kSet, common_name));
}

Bytes with_signature(ByteView fields, const Party& issuer) {
  const Bytes body = der::sequence(fields);
  const Bytes pair = issuer.key.sign(body);
  const Bytes numbers = der::integer(pair.substr(0, kCoordinateBytes)) + der::integer(pair.substr(kCoordinateBytes));
  return der::sequence(body + ecdsa_with_sha256() + bit_string(der::sequence(numbers)));
}

}  // namespace

Bytes write_extension(std::string_view oid, ByteView value, bool is_critical) {
  const Bytes critical = is_critical ? der::write(der::kBoolean, "\xff") : "";
  return der::sequence(der::oid(oid) + critical + der::write(der::kOctetString, value));
}

Bytes write_certificate(const Party& subject, const Party& issuer, int64_t not_before_s, ByteView extensions) {
  const Bytes version_3 = der::write(der::kExplicit, der::integer("\x02"));
  const Bytes p256 = der::sequence(der::oid("1.2.840.10045.2.1") + der::oid("1.2.840.10045.3.1.7"));
  Bytes fields = version_3 + serial_of(subject) + ecdsa_with_sha256() + distinguished_name(issuer) +
                 der::sequence(der::time(not_before_s) + der::time(kNeverExpiresS)) + distinguished_name(subject) +
                 der::sequence(p256 + bit_string(subject.key.public_key()));
  if (!extensions.empty()) fields += der::write(der::kExplicit + 3, der::sequence(extensions));
  return with_signature(fields, issuer);
}

Bytes write_crl(const Party& issuer, int64_t issued_s, int64_t expires_s, const Party* revoked) {
  const Bytes version_2 = der::integer("\x01");
  Bytes fields =
      version_2 + ecdsa_with_sha256() + distinguished_name(issuer) + der::time(issued_s) + der::time(expires_s);
  if (revoked != nullptr) fields += der::sequence(der::sequence(serial_of(*revoked) + der::time(issued_s)));
  return with_signature(fields, issuer);
}

std::string certificate_to_pem(ByteView certificate) {
  constexpr size_t kLineBytes = 48;
  std::string pem = "-----BEGIN CERTIFICATE-----\n";
  for (size_t i = 0; i < certificate.size(); i += kLineBytes)
    pem.append(to_base64(certificate.substr(i, kLineBytes))).append("\n");
  return pem + "-----END CERTIFICATE-----\n";
}

bool is_signed_by(ByteView document, ByteView public_key) {
  const std::vector<der::Value> parts = der::items_of(document);
  if (parts.size() != 3 || parts[2].tag != der::kBitString || !parts[2].content.starts_with('\0')) return false;
  const ByteView encoded = parts[2].content.substr(1);
  Bytes pair;
  Bytes respelt;
  for (const der::Value& number : der::items_of(encoded)) {
    const Bytes padded = Bytes(kCoordinateBytes, '\0').append(number.content);
    const Bytes coordinate = padded.substr(padded.size() - kCoordinateBytes);
    pair += coordinate;
    respelt += der::integer(coordinate);
  }
  return der::sequence(respelt) == encoded && verify_signature(public_key, parts[0].whole, pair);
}

}  // namespace tfaas::crypto
