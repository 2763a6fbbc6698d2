#include "enclave/dcap/pck.h"

#include "enclave/crypto/der.h"
#include "enclave/dcap/flaw.h"

namespace tfaas::dcap {
namespace {

// In a sequence of pairs, the value of this type that follows this OID.
std::optional<der::Value> find_field(ByteView pairs, const std::string& suffix, der::Tag type) {
  const Bytes oid = der::oid(kSgxOid + suffix);
  for (const der::Value& item : der::items_of(pairs)) {
    const std::vector<der::Value> pair = der::items_of(item.whole);
    if (pair.size() != 2) return std::nullopt;
    if (pair[0].whole == oid) return pair[1].tag == type ? std::optional(pair[1]) : std::nullopt;
  }
  return std::nullopt;
}

// Nothing unless it is from 0 to 65,535, in its one spelling.
std::optional<uint32_t> find_svn(ByteView tcb, size_t number) {
  const std::optional<der::Value> field = find_field(tcb, ".2." + std::to_string(number), der::kInteger);
  if (!field || field->content.size() > 3 || der::integer(field->content) != field->whole) return std::nullopt;
  const uint32_t svn = read_u32_be(Bytes(4 - field->content.size(), '\0').append(field->content));
  return svn <= UINT16_MAX ? std::optional(svn) : std::nullopt;
}

}  // namespace

Bytes platform_id_of(ByteView pck_chain) {
  const std::vector<Bytes> chain = pem_certificates(pck_chain);
  const std::optional<Certificate> pck = chain.empty() ? std::nullopt : parse_certificate(chain.front());
  const std::optional<der::Value> id = pck ? find_field(pck->sgx_extension, ".1", der::kOctetString) : std::nullopt;
  return id ? Bytes(id->content) : Bytes();
}

Result<CertifiedPlatform> platform_of(const Certificate& pck) {
  const Failure failure = malformed("the PCK certificate's SGX extension");
  const std::optional<der::Value> tcb = find_field(pck.sgx_extension, ".2", der::kSequence);
  const std::optional<der::Value> pce_id = find_field(pck.sgx_extension, ".3", der::kOctetString);
  const std::optional<der::Value> fmspc = find_field(pck.sgx_extension, ".4", der::kOctetString);
  if (!tcb || !pce_id || !fmspc) return failure;

  CertifiedPlatform platform{.fmspc = Bytes(fmspc->content), .pce_id = Bytes(pce_id->content)};
  for (size_t number = 1; number <= kPlatformSvnCount; ++number) {
    const std::optional<uint32_t> svn = find_svn(tcb->whole, number);
    if (!svn) return failure;
    platform.svns.push_back(*svn);
  }
  return platform;
}

}  // namespace tfaas::dcap
