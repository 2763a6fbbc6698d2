// Turns the ledger's sums into each provider's chain of reports, which the host keeps. Runs under the enclave's lock.
//
// Two runs can overlap, so the host says where a chain ends. It gains nothing by lying: a report says which batches of
// which run it holds, and whoever checks a chain sees any that is missing or comes twice.
#pragma once

#include <map>
#include <optional>

#include "enclave/accounting/usage_report.h"
#include "enclave/base/task_mutex.h"
#include "enclave/channel/management.h"
#include "enclave/storage/host_store.h"

namespace tfaas {

class UsageReporter {
 public:
  static constexpr std::chrono::seconds kInterval{2};

  UsageReporter(Ledger& ledger, HostStore& store, Clock& clock, const Attester& attester,
                const proto::RealmSecrets& realm, bool is_in_cluster = false);

  void supervise(Time now);
  [[nodiscard]] Time next_alarm() const;
  // For a run that is about to end. False until the host has kept, or refused, all that there is.
  bool finish();

  // With all calls that have ended by now.
  Task<Result<ManagementReply>> read(std::string provider, uint64_t after_sequence);

 private:
  struct Chain {
    Ledger::Rows unreported;
    // The last report that the host is known to keep, and the same as a draft if it is this run's.
    uint64_t last_sequence = 0;
    Bytes last_sha256;
    Bytes last_ending;
    std::optional<UsageDraft> draft;
    uint64_t last_batch = 0;
    bool has_given_collateral = false;
    bool is_reporting = false;
    TaskMutex mutex;
  };

  void take_batches(Time now);
  void report_all(Time now);
  Task<Result<>> report(std::string provider);
  Task<Result<>> report_batch(std::string provider, Ledger::Rows batch);
  UsageDraft next_draft(const Chain& chain, const Ledger::Rows& batch);

  Ledger& ledger_;
  HostStore& store_;
  Clock& clock_;
  const Attester& attester_;
  bool is_in_cluster_;
  std::vector<Bytes> master_secrets_;  // Of each epoch.
  std::map<std::string, Chain> chains_;
  std::optional<Time> due_;
  size_t reporting_count_ = 0;
  bool has_unreported_ = false;
  bool has_finished_ = false;
};

}  // namespace tfaas
