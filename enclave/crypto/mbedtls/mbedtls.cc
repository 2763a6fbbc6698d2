#include "enclave/crypto/mbedtls/mbedtls.h"

#include <mutex>
#include <stdexcept>
#include <string>

namespace tfaas::crypto {
namespace {

// The library's state is the process's, and so its lock is.
constinit std::mutex library_mutex;
constinit thread_local int lock_depth = 0;

}  // namespace

MbedLock::MbedLock() {
  if (lock_depth++ == 0) library_mutex.lock();
}

MbedLock::~MbedLock() {
  if (--lock_depth == 0) library_mutex.unlock();
}

void must_succeed(int status, std::source_location where) {
  if (status == 0) return;
  throw std::runtime_error("Mbed TLS failed with " + std::to_string(status) + " in " + where.function_name());
}

MbedKey::MbedKey(psa_key_type_t type, psa_algorithm_t algorithm, ByteView bytes) {
  psa_key_attributes_t attributes = psa_key_attributes_init();
  psa_set_key_type(&attributes, type);
  psa_set_key_algorithm(&attributes, algorithm);
  psa_set_key_usage_flags(&attributes, PSA_KEY_USAGE_ENCRYPT | PSA_KEY_USAGE_DECRYPT | PSA_KEY_USAGE_SIGN_HASH |
                                           PSA_KEY_USAGE_VERIFY_HASH | PSA_KEY_USAGE_DERIVE);
  const MbedLock lock;
  psa_import_key(&attributes, unsigned_data(bytes), bytes.size(), &id_);
}

MbedKey::~MbedKey() {
  const MbedLock lock;
  psa_destroy_key(id_);
}

Bytes MbedKey::public_key() const {
  Bytes point(PSA_KEY_EXPORT_ECC_PUBLIC_KEY_MAX_SIZE(PSA_VENDOR_ECC_MAX_CURVE_BITS), '\0');
  size_t point_bytes = 0;
  const MbedLock lock;
  must_succeed(psa_export_public_key(id_, writable_data(point), point.size(), &point_bytes));
  return point.substr(0, point_bytes);
}

}  // namespace tfaas::crypto
