#include "enclave/registry/function.h"

#include <algorithm>

#include "enclave/base/limits.h"
#include "enclave/crypto/signing_key.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/identity/key_chain.h"

namespace tfaas {
namespace {

bool is_understood(const proto::JwtIssuer& jwt) {
  const auto is_known = [](const auto& message) { return message.unknown_fields().empty(); };
  return is_known(jwt) && is_known(jwt.jwks_host()) && std::ranges::all_of(jwt.keys(), is_known);
}

bool is_canonical(const proto::Manifest& manifest, ByteView bytes) {
  const auto is_known = [](const auto& message) { return message.unknown_fields().empty(); };
  const auto is_out_of_order = [](const auto& left, const auto& right) { return left.name() >= right.name(); };
  return manifest.format_version() == 1 && is_known(manifest) && std::ranges::all_of(manifest.vars(), is_known) &&
         std::ranges::all_of(manifest.dependencies(), is_known) && std::ranges::all_of(manifest.egress(), is_known) &&
         std::ranges::all_of(manifest.calls(), is_known) &&
         std::ranges::adjacent_find(manifest.vars(), is_out_of_order) == manifest.vars().end() &&
         std::ranges::adjacent_find(manifest.secrets(), std::greater_equal()) == manifest.secrets().end() &&
         proto::KvScope_IsValid(manifest.kv_scope()) &&
         std::ranges::adjacent_find(manifest.kv_namespaces(), std::greater_equal()) == manifest.kv_namespaces().end() &&
         is_understood(manifest.jwt()) && proto::Tenancy_IsValid(manifest.tenancy()) &&
         (manifest.fresh_context() || !manifest.record()) && manifest.SerializeAsString() == bytes;
}

bool has_limits_in_range(const proto::Manifest& manifest) {
  const auto is_time_limit = [](uint32_t ms) { return ms >= 1 && ms <= 900'000; };
  return manifest.memory_mb() >= 8 && manifest.memory_mb() <= 4096 && is_time_limit(manifest.cpu_ms()) &&
         is_time_limit(manifest.timeout_ms());
}

bool has_sound_secrets(const proto::Manifest& manifest) {
  const auto is_secret = [&](const proto::Variable& variable) {
    return std::ranges::binary_search(manifest.secrets(), variable.name());
  };
  return manifest.secrets_size() <= kMaxSecretsPerFunction && std::ranges::all_of(manifest.secrets(), is_secret_name) &&
         std::ranges::none_of(manifest.vars(), is_secret);
}

bool is_sound_cron(const proto::Cron& cron) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= 'z' && c != '"' && c != '\\'; };
  return cron.unknown_fields().empty() && cron.text().size() <= kMaxCronBytes &&
         std::ranges::all_of(cron.text(), is_plain);
}

}  // namespace

Result<Function> assemble_function(std::string_view provider, proto::SignedManifest signed_manifest, Bytes code) {
  const Bytes& bytes = signed_manifest.manifest();
  if (bytes.size() > kMaxManifestBytes) return too_large("A function's config is at most 256 KiB. Shorten its vars.");
  if (code.size() > kMaxBundleBytes) return too_large("A bundle is at most 32 MiB. Import less.");

  proto::Manifest manifest;
  if (!manifest.ParseFromString(bytes) || !is_canonical(manifest, bytes)) {
    return bad_input("This host does not understand the function's manifest. Deploy with the host's version of tfaas.");
  }
  if (!is_function_name(manifest.name())) {
    return bad_input("A function's name is 1 to 63 lower-case letters, digits and dashes.");
  }
  if (!has_limits_in_range(manifest)) return bad_input("memoryMb is 8 to 4096; cpuMs and timeoutMs are 1 to 900000.");
  if (!has_sound_secrets(manifest))
    return bad_input("A function reads at most 128 secrets, each with a valid name that none of its vars has.");
  if (manifest.crons_size() > kMaxCrons || !std::ranges::all_of(manifest.crons(), is_sound_cron))
    return bad_input("A function has at most 16 crons, each of at most 128 plain characters.");
  if (crypto::sha256(code) != manifest.code_sha256())
    return bad_input("The code is not the one that its manifest names.");

  return Function{.id = std::string(provider) + "/" + manifest.name(),
                  .hash = crypto::sha256(bytes),
                  .signed_manifest = std::move(signed_manifest),
                  .manifest = std::move(manifest),
                  .code = std::move(code)};
}

bool is_signed_by(const Function& function, std::string_view provider, std::string_view realm) {
  const Bytes& key = function.signed_manifest.public_key();
  const Bytes message = crypto::transcript({"tfaas/1 function", realm, function.id, function.hash});
  return is_key_of(provider, key, function.signed_manifest.key_chain(), realm) &&
         crypto::verify_signature(key, message, function.signed_manifest.signature());
}

}  // namespace tfaas
