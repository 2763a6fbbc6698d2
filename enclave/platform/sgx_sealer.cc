#include "enclave/platform/sgx_sealer.h"

#include <stdexcept>
#include <string>

#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

constexpr uint16_t kSealKey = 4;
constexpr uint16_t kPolicyMrenclave = 1;
// Gramine's: all but AVX, AVX-512 and AMX, which a machine may gain or lose, and which bear on no secret.
constexpr uint64_t kXfrmMask = 0xffff'ffff'fff9'ff1b;

template <typename T>
ByteView view_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

ByteView cpu_svn_in(ByteView request) { return request.substr(offsetof(KeyRequest, cpu_svn), sizeof(CpuSvn)); }

}  // namespace

// MRENCLAVE does not cover the debug flag. The mask does, or the host could read the key from a debug copy.
KeyRequest SgxSealer::make_request(ByteView cpu_svn, ByteView key_id) const {
  KeyRequest request{.key_name = kSealKey,
                     .key_policy = kPolicyMrenclave,
                     .isv_svn = own_.isv_svn,
                     .flags_mask = UINT64_MAX,
                     .xfrm_mask = kXfrmMask,
                     .misc_mask = UINT32_MAX,
                     .config_svn = own_.config_svn};
  cpu_svn.copy(request.cpu_svn.data(), request.cpu_svn.size());
  key_id.copy(request.key_id.data(), request.key_id.size());
  return request;
}

Sealer::Key SgxSealer::new_sealing_key() const {
  const Bytes request(view_of(make_request(view_of(own_.cpu_svn), crypto::random_bytes(sizeof KeyRequest::key_id))));
  Result<Bytes> secret = find_sealing_key(request);
  if (!secret) throw std::runtime_error("cannot seal: " + secret.failure().message);
  return {std::move(*secret), request};
}

// The host chooses the version and the id, and nothing else. With a policy or a mask of its own, it could name a key
// that it knows, and so plant a realm.
Result<Bytes> SgxSealer::find_sealing_key(ByteView request) const {
  const Failure foreign = bad_input("it was not sealed by this runtime on SGX hardware");
  if (request.size() != sizeof(KeyRequest)) return foreign;
  const KeyRequest own_request = make_request(cpu_svn_in(request), request.substr(offsetof(KeyRequest, key_id)));
  if (view_of(own_request) != request) return foreign;

  CpuKey key{};
  const uint32_t status = get_key_(own_request, key);
  if (status == kSgxInvalidCpuSvn) {
    return bad_input("it was sealed under newer microcode or firmware than this machine now runs, or on another CPU");
  }
  if (status != 0) return bad_input("the CPU refused its key, with SGX error " + std::to_string(status));
  return crypto::derive(view_of(key), "tfaas/1 sgx sealing");
}

bool SgxSealer::is_sealing_key_outdated(ByteView request) const {
  return request.size() != sizeof(KeyRequest) || cpu_svn_in(request) != view_of(own_.cpu_svn);
}

}  // namespace tfaas
