// Every function's recorded calls. They wait in memory for a second, or until their owner reads, and go to the store
// together. Runs under the enclave's lock.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "enclave/base/task_mutex.h"
#include "enclave/platform/clock.h"
#include "enclave/registry/function.h"
#include "enclave/replay/chain.h"
#include "enclave/scheduler/allowance.h"
#include "enclave/scheduler/witness.h"
#include "enclave/storage/attempts.h"

namespace tfaas {

// The part of the registry that says how far each record has come.
class Anchors {
 public:
  using ById = std::map<std::string, proto::RecordingAnchor>;

  virtual ~Anchors() = default;
  // Empty for a function that has no record.
  virtual Task<Result<proto::RecordingAnchor>> read_anchor(std::string id) = 0;
  // Leaves out each that does not supersede the one that is stored.
  virtual Task<Result<>> commit_anchors(ById anchors) = 0;
};

class Recordings {
 public:
  Recordings(Records& records, Clock& clock, Anchors& anchors) : records_(records), clock_(clock), anchors_(anchors) {}

  std::unique_ptr<Witness> new_tape(const FunctionRef& function, const std::string& request_id);
  // The caller has checked that the owner asks. The registry's head then covers all that it gives.
  Task<Result<proto::Recording>> read(std::string id, proto::RecordingHead* head);
  // Adds the record's removal to the batch, and hands that to `commit`, which must remove the anchor.
  Task<Result<>> remove(std::string id, Records::Batch batch, std::function<Task<Result<>>(Records::Batch)> commit);

  void supervise(Time now);
  [[nodiscard]] Time next_alarm() const;
  // Stores and anchors all that has ended by now.
  Task<Ok> settle() { return flush(true); }
  // Stores what waits, and from then on leaves the store to another run.
  Task<Ok> close();

 private:
  struct Waiting {
    Backlog calls;
    Reservation room;
  };

  void keep(const Function& function, Bytes call);
  Task<Ok> flush(bool anchors_too);
  // These need the turn at the store.
  Task<Result<Chain>> open(std::string id);
  Task<Result<>> write(std::vector<std::string> ids);
  Task<Result<>> try_to_write(std::vector<std::string> ids);
  Task<Result<>> anchor();
  Task<Result<proto::Recording>> read_in_turn(std::string id, proto::RecordingHead* head);

  void release(const std::string& id, size_t call_count, uint64_t dropped_count);

  Records& records_;
  Clock& clock_;
  Anchors& anchors_;
  std::shared_ptr<Allowance> allowance_ = std::make_shared<Allowance>(64 * kMiB);
  std::map<std::string, std::shared_ptr<Allowance>> provider_allowances_;
  JournalWriter writer_;
  std::map<std::string, Waiting> waiting_;  // By function id.
  // Ahead of the registry's, as each commit to that lengthens its history, and gives every client a new checkpoint.
  Anchors::ById newer_anchors_;
  std::map<std::string, size_t> reads_by_provider_;
  TaskMutex store_mutex_;
  Time flush_at_ = Time::max();
  Time anchor_at_;
  bool is_flushing_ = false;
  bool has_store_to_itself_ = false;
  bool is_closed_ = false;
};

}  // namespace tfaas
