#include "enclave/dcap/x509.h"

#include <mbedtls/oid.h>
#include <mbedtls/pem.h>
#include <mbedtls/x509_crt.h>

#include <algorithm>

#include "enclave/base/calendar.h"
#include "enclave/crypto/der.h"
#include "enclave/crypto/mbedtls/mbedtls.h"

namespace tfaas::dcap {
namespace {

template <typename T, auto init, auto clear>
struct Scoped : T {
  Scoped() : T() { init(this); }
  Scoped(const Scoped&) = delete;
  ~Scoped() { clear(this); }

  crypto::MbedLock lock;
};

using ParsedChain = Scoped<mbedtls_x509_crt, mbedtls_x509_crt_init, mbedtls_x509_crt_free>;

ByteView view_of(const mbedtls_x509_buf& buffer) { return {reinterpret_cast<const char*>(buffer.p), buffer.len}; }

bool is_oid(const mbedtls_x509_buf& buffer, std::string_view dotted) {
  return der::write(der::kOid, view_of(buffer)) == der::oid(dotted);
}

bool is_ecdsa_with_sha256(const mbedtls_x509_buf& oid) { return is_oid(oid, "1.2.840.10045.4.3.2"); }

std::optional<int64_t> seconds_of(const mbedtls_x509_time& time) {
  return unix_s_of(time.year, time.mon, time.day, time.hour, time.min, time.sec);
}

// The library would refuse a critical extension that it does not know, and not say why.
bool add_to(ParsedChain& chain, ByteView bytes) {
  const auto allow = [](auto...) { return 0; };
  return mbedtls_x509_crt_parse_der_with_ext_cb(&chain, unsigned_data(bytes), bytes.size(), 1, allow, nullptr) == 0;
}

// An extension is its OID, then whether it is critical unless it is not, and then its value.
bool is_critical(const std::vector<der::Value>& extension) {
  return extension.size() != 2 && (extension.size() != 3 || extension[1].content != ByteView("\0", 1));
}

void read_extensions(ByteView extensions, Certificate& certificate) {
  for (const der::Value& item : der::items_of(extensions)) {
    const std::vector<der::Value> extension = der::items_of(item.whole);
    const ByteView oid = extension.empty() ? "" : extension[0].whole;
    if (oid == der::oid(kSgxOid) && certificate.sgx_extension.empty())
      certificate.sgx_extension = extension.back().content;
    if (is_critical(extension) && oid != der::oid("2.5.29.19") && oid != der::oid("2.5.29.15"))
      certificate.has_critical_extension = true;
  }
}

bool may_use(const mbedtls_x509_crt& x509, unsigned usage) {
  // The library allows every use to a certificate that names none.
  return mbedtls_x509_crt_has_ext_type(&x509, MBEDTLS_X509_EXT_KEY_USAGE) != 0 &&
         mbedtls_x509_crt_check_key_usage(&x509, usage) == 0;
}

// Nothing unless it is on P-256.
std::optional<ByteView> point_in(ByteView key_info) {
  const std::vector<der::Value> parts = der::items_of(key_info);
  const Bytes p256 = der::sequence(der::oid("1.2.840.10045.2.1") + der::oid("1.2.840.10045.3.1.7"));
  if (parts.size() != 2 || parts[0].whole != p256 || parts[1].content.empty()) return std::nullopt;
  return parts[1].content.substr(1);
}

}  // namespace

std::vector<Bytes> pem_certificates(ByteView pem) {
  const std::string text(pem);  // The library needs a zero at its end.
  std::vector<Bytes> blocks;
  for (size_t offset = 0, used = 0;; offset += used) {
    Scoped<mbedtls_pem_context, mbedtls_pem_init, mbedtls_pem_free> block;
    if (mbedtls_pem_read_buffer(&block, "-----BEGIN CERTIFICATE-----", "-----END CERTIFICATE-----",
                                unsigned_data(text) + offset, nullptr, 0, &used) != 0) {
      return blocks;
    }
    size_t size_bytes = 0;
    const unsigned char* start = mbedtls_pem_get_buffer(&block, &size_bytes);
    blocks.emplace_back(reinterpret_cast<const char*>(start), size_bytes);
  }
}

std::optional<Certificate> parse_certificate(ByteView bytes) {
  ParsedChain x509;
  if (!add_to(x509, bytes) || x509.raw.len != bytes.size()) return std::nullopt;
  const std::optional<int64_t> from_s = seconds_of(x509.valid_from);
  const std::optional<int64_t> until_s = seconds_of(x509.valid_to);
  const std::optional<ByteView> point = point_in(view_of(x509.pk_raw));
  if (!from_s || !until_s || !point || x509.version != 3 || !is_ecdsa_with_sha256(x509.sig_oid)) return std::nullopt;

  Certificate certificate{{"", *from_s, *until_s}, Bytes(bytes)};
  certificate.serial = der::integer(view_of(x509.serial));
  certificate.subject = view_of(x509.subject_raw);
  const mbedtls_x509_name* name =
      mbedtls_asn1_find_named_data(&x509.subject, MBEDTLS_OID_AT_CN, MBEDTLS_OID_SIZE(MBEDTLS_OID_AT_CN));
  if (name != nullptr) certificate.common_name = view_of(name->val);
  certificate.public_key = *point;
  certificate.is_ca = mbedtls_x509_crt_get_ca_istrue(&x509) == 1;
  certificate.may_sign_data = may_use(x509, MBEDTLS_X509_KU_DIGITAL_SIGNATURE);
  certificate.may_sign_certificates = may_use(x509, MBEDTLS_X509_KU_KEY_CERT_SIGN);
  certificate.may_sign_crls = may_use(x509, MBEDTLS_X509_KU_CRL_SIGN);
  read_extensions(view_of(x509.v3_ext), certificate);
  return certificate;
}

// The library refuses a list that has a critical extension of its own, and reads none of an entry's.
std::optional<Crl> parse_crl(ByteView bytes) {
  Scoped<mbedtls_x509_crl, mbedtls_x509_crl_init, mbedtls_x509_crl_free> x509;
  if (mbedtls_x509_crl_parse_der(&x509, unsigned_data(bytes), bytes.size()) != 0) return std::nullopt;
  const std::optional<int64_t> from_s = seconds_of(x509.this_update);
  const std::optional<int64_t> until_s = seconds_of(x509.next_update);
  if (!from_s || !until_s || !is_ecdsa_with_sha256(x509.sig_oid)) return std::nullopt;

  Crl crl{{"", *from_s, *until_s}, Bytes(view_of(x509.issuer_raw))};
  for (const mbedtls_x509_crl_entry* entry = &x509.entry; entry != nullptr && entry->serial.p != nullptr;
       entry = entry->next) {
    crl.serials.push_back(der::integer(view_of(entry->serial)));
    // Its length leaves out the head of the sequence, so this reads on to the end of the list.
    const ByteView rest =
        entry->entry_ext.p == nullptr ? "" : view_of(x509.raw).substr(entry->entry_ext.p - x509.raw.p);
    for (const der::Value& extension : der::items_of(rest)) {
      if (is_critical(der::items_of(extension.whole))) crl.has_critical_extension = true;
    }
  }
  return crl;
}

std::optional<PathFlaw> find_path_flaw(std::span<const Certificate> chain) {
  ParsedChain below;
  ParsedChain root;
  for (const Certificate& certificate : chain) {
    if (!add_to(&certificate == &chain.back() ? root : below, certificate.der)) return PathFlaw{0};
  }
  struct Walk {
    size_t length = 0;
    size_t flawed_depth = 0;
  } walk;
  // It is called for each certificate of the path that was found, from the top.
  const auto visit = [](void* context, mbedtls_x509_crt*, int depth, uint32_t* flags) {
    *flags &= ~uint32_t{MBEDTLS_X509_BADCERT_EXPIRED | MBEDTLS_X509_BADCERT_FUTURE};
    Walk& seen = *static_cast<Walk*>(context);
    ++seen.length;
    if (*flags != 0) seen.flawed_depth = std::max<size_t>(seen.flawed_depth, depth);
    return 0;
  };
  uint32_t flags = 0;
  const int status = mbedtls_x509_crt_verify(&below, &root, nullptr, nullptr, &flags, visit, &walk);
  if (status == 0 && walk.length == chain.size()) return std::nullopt;
  return PathFlaw{walk.flawed_depth};
}

}  // namespace tfaas::dcap
