// A realm's secrets at rest, as realm.sealed.
#pragma once

#include "enclave/platform/platform.h"
#include "enclave/storage/host_store.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

class RealmSeal {
 public:
  // `measurement` and `engine` are this enclave's.
  RealmSeal(const Platform& platform, Bytes measurement, std::string_view engine = "v8")
      : platform_(platform), measurement_(std::move(measurement)), engine_(engine) {}

  [[nodiscard]] const std::string& engine() const { return engine_; }

  Task<Result<>> save(const proto::RealmSecrets& realm, HostStore& store) const;
  // `stored` is any bytes.
  Result<proto::RealmSecrets> open(ByteView stored) const;
  [[nodiscard]] const Bytes& measurement() const { return measurement_; }
  // The CPU has been patched since it sealed this.
  [[nodiscard]] bool is_outdated(ByteView stored) const;

 private:
  const Platform& platform_;
  Bytes measurement_;
  std::string engine_;
};

}  // namespace tfaas
