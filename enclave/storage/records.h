// Encrypted records in the host's store, each bound to its place.
#pragma once

#include <cstdint>
#include <memory>

#include "enclave/crypto/record_keys.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/storage/host_store.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

class Records {
 public:
  // The one place whose name is no keyed hash: an enclave without the realm's keys must be able to
  // tell that a store is in use.
  static constexpr ByteView kRegistryPlace = "registry";

  // Tells one write of a place from every other. Empty for a place that holds nothing.
  using Stamp = Bytes;
  struct Stamped {
    std::optional<Bytes> plaintext;
    Stamp stamp;
  };

  // Writes and removals that take effect together, or not at all.
  class Batch {
   public:
    explicit Batch(const Records& records) : records_(records) {}

    Stamp put(ByteView place, ByteView plaintext);
    // The batch ends in a conflict if another node has written this place since.
    void expect(ByteView place, Stamp stamp);
    // Returns a new random place, which is never written again. So whoever names it has named its contents.
    Bytes add(ByteView plaintext);
    void remove(ByteView place);

    proto::Blob add_blob(ByteView value);
    void remove_blob(const proto::Blob& blob);

    [[nodiscard]] size_t size_bytes() const { return commit_.ByteSizeLong(); }

   private:
    friend Records;
    const Records& records_;
    proto::Commit commit_;
  };

  Records(HostStore& store, ByteView master_secret, uint32_t epoch, Shelf shelf = Shelf::kOwn);

  // For records that are only ever committed among themselves. They have keys of their own, and a store may keep them
  // on their own server.
  [[nodiscard]] Records sealed_partition(ByteView label) const;

  [[nodiscard]] uint32_t epoch() const { return epoch_; }

  // INTEGRITY unless the record is there, and is one that this realm wrote at this place.
  Task<Result<Bytes>> read(Bytes place);
  // For a place that may never have been written. That it is empty is only the host's word.
  Task<Result<std::optional<Bytes>>> find(Bytes place);
  Task<Result<Stamped>> find_stamped(Bytes place);
  Task<Result<Bytes>> read_blob(proto::Blob blob);
  Task<Result<>> commit(Batch batch) { return store_.commit(std::move(batch.commit_)); }
  // A trip to the host and back, during which the enclave serves others.
  Task<Ok> yield();

 private:
  struct Keys {
    explicit Keys(ByteView secret);

    Bytes naming_key;
    Bytes encryption_key;
    crypto::Mac names{naming_key};
    crypto::RecordCipher cipher{crypto::derive(encryption_key, "tfaas/1 record format 2")};
  };

  [[nodiscard]] Bytes name_of(ByteView place) const;

  HostStore& store_;
  uint32_t epoch_;
  Shelf shelf_;
  Bytes partition_;
  std::shared_ptr<Keys> keys_;
};

}  // namespace tfaas
