#include "enclave/dcap/pck.h"

#include "enclave/dcap/flaw.h"

namespace tfaas::dcap {
namespace {

using Oid = crypto::Owned<ASN1_OBJECT, ASN1_OBJECT_free>;
using Value = crypto::Owned<ASN1_TYPE, ASN1_TYPE_free>;

void free_sequence(ASN1_SEQUENCE_ANY* sequence) { sk_ASN1_TYPE_pop_free(sequence, ASN1_TYPE_free); }
using Sequence = crypto::Owned<ASN1_SEQUENCE_ANY, free_sequence>;

Oid sgx_oid(const std::string& suffix) { return Oid(crypto::must(OBJ_txt2obj((kSgxOid + suffix).c_str(), 1))); }

// Null if it is none, which OpenSSL takes for a list with no items.
Sequence parse_sequence(const ASN1_STRING* der) {
  const unsigned char* start = ASN1_STRING_get0_data(der);
  return Sequence(d2i_ASN1_SEQUENCE_ANY(nullptr, &start, ASN1_STRING_length(der)));
}

// In a list of pairs, the value of this type that follows this OID. Null if there is none.
Value find_field(const Sequence& pairs, const std::string& suffix, int type) {
  const Oid oid = sgx_oid(suffix);
  for (int i = 0; i < sk_ASN1_TYPE_num(pairs.get()); ++i) {
    const ASN1_TYPE* item = sk_ASN1_TYPE_value(pairs.get(), i);
    const Sequence pair = item->type == V_ASN1_SEQUENCE ? parse_sequence(item->value.sequence) : nullptr;
    if (sk_ASN1_TYPE_num(pair.get()) != 2) return nullptr;
    const ASN1_TYPE* key = sk_ASN1_TYPE_value(pair.get(), 0);
    if (key->type != V_ASN1_OBJECT || OBJ_cmp(key->value.object, oid.get()) != 0) continue;
    Value value(sk_ASN1_TYPE_pop(pair.get()));
    return value->type == type ? std::move(value) : nullptr;
  }
  return nullptr;
}

Sequence sgx_fields_of(const X509* pck) {
  const int index = X509_get_ext_by_OBJ(pck, sgx_oid("").get(), -1);
  return index < 0 ? nullptr : parse_sequence(X509_EXTENSION_get_data(X509_get_ext(pck, index)));
}

}  // namespace

Bytes platform_id_of(ByteView pck_chain) {
  const crypto::Certificate pck = crypto::from_pem(pck_chain);
  const Value id = pck ? find_field(sgx_fields_of(pck.get()), ".1", V_ASN1_OCTET_STRING) : nullptr;
  return crypto::attempt(id != nullptr) ? Bytes(bytes_of(id->value.octet_string)) : Bytes();
}

Result<CertifiedPlatform> platform_of(const Certificate& pck) {
  const Failure failure = malformed("the PCK certificate's SGX extension");
  const Sequence fields = sgx_fields_of(pck.x509.get());
  const Value tcb = find_field(fields, ".2", V_ASN1_SEQUENCE);
  const Value pce_id = find_field(fields, ".3", V_ASN1_OCTET_STRING);
  const Value fmspc = find_field(fields, ".4", V_ASN1_OCTET_STRING);
  if (!tcb || !pce_id || !fmspc) return failure;

  CertifiedPlatform platform{.fmspc = Bytes(bytes_of(fmspc->value.octet_string)),
                             .pce_id = Bytes(bytes_of(pce_id->value.octet_string))};
  const Sequence components = parse_sequence(tcb->value.sequence);
  for (size_t number = 1; number <= kPlatformSvnCount; ++number) {
    const Value component = find_field(components, ".2." + std::to_string(number), V_ASN1_INTEGER);
    uint64_t svn = 0;
    if (!component || ASN1_INTEGER_get_uint64(&svn, component->value.integer) != 1 || svn > UINT16_MAX) return failure;
    platform.svns.push_back(static_cast<uint32_t>(svn));
  }
  return platform;
}

}  // namespace tfaas::dcap
