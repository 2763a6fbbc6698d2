#include "enclave/registry/stored_function.h"

#include "enclave/base/limits.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/registry/key_list.h"

namespace tfaas {

Result<Function> open_bundle(proto::Bundle& bundle, const std::string& provider, std::string_view realm) {
  auto function = assemble_function(provider, bundle.signed_manifest(), std::move(*bundle.mutable_code()));
  if (!function) return function;
  if (!is_signed_by(*function, provider, realm)) {
    return unauthorized(function->id + " is not signed for this realm by the key that this connection proved.");
  }
  if (bundle.source_map().size() > kMaxBundleBytes) return too_large("A source map is at most 32 MiB. Import less.");
  if (crypto::sha256(bundle.source_map()) != function->manifest.source_map_sha256()) {
    return bad_input("The source map is not the one that its manifest names.");
  }
  return function;
}

proto::FunctionEntry store_function(const Function& function, ByteView source_map, Time now, Records::Batch& batch) {
  proto::FunctionEntry entry;
  proto::FunctionSummary& summary = *entry.mutable_summary();
  summary.set_name(function.manifest.name());
  summary.set_hash(function.hash);
  summary.set_is_public(function.manifest.is_public());
  summary.set_deployed_at_ms(static_cast<uint64_t>(to_unix_ms(now)));
  entry.set_admits_jwts(function.manifest.has_jwt());
  entry.set_records(function.manifest.record());
  entry.set_is_state_sealed(function.manifest.kv_scope() == proto::KV_SCOPE_HASH);
  entry.set_public_key(function.signed_manifest.public_key());
  entry.set_key_label(label_of(function.signed_manifest.key_chain()));
  *entry.mutable_crons() = function.manifest.crons();
  const Bytes signed_manifest = function.signed_manifest.SerializeAsString();
  *entry.mutable_signed_manifest() = batch.add_blob(signed_manifest);
  *entry.mutable_code() = batch.add_blob(function.code);
  *entry.mutable_source_map() = batch.add_blob(source_map);
  entry.set_size_bytes(signed_manifest.size() + function.code.size() + source_map.size());
  *entry.mutable_secrets() = function.manifest.secrets();
  return entry;
}

void copy_numbers(const proto::FunctionEntry& from, proto::FunctionEntry& to) {
  to.set_number(from.number());
  to.set_replaced_number(from.replaced_number());
  to.set_last_number(from.last_number());
}

void remove_function(const proto::FunctionEntry& entry, Records::Batch& batch) {
  batch.remove_blob(entry.signed_manifest());
  batch.remove_blob(entry.code());
  batch.remove_blob(entry.source_map());
}

Task<Result<Function>> read_function(Records* records, std::string id, proto::FunctionEntry entry) {
  const auto reading_code = records->read_blob(entry.code());
  auto stored_manifest = co_await records->read_blob(entry.signed_manifest());
  auto code = co_await reading_code;
  if (!stored_manifest) co_return stored_manifest.failure();
  if (!code) co_return code.failure();

  proto::SignedManifest signed_manifest;
  if (!signed_manifest.ParseFromString(*stored_manifest)) co_return tampered("a manifest is malformed");
  auto function = assemble_function(provider_of(id), std::move(signed_manifest), std::move(*code));
  if (!function || function->id != id || function->hash != entry.summary().hash()) {
    co_return tampered("a function does not match its hash");
  }
  co_return function;
}

}  // namespace tfaas
