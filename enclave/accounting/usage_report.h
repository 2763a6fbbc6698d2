// One usage report, before and after it is signed. usage.proto has the format.
#pragma once

#include <string>

#include "enclave/accounting/bill.h"
#include "enclave/identity/attester.h"

namespace tfaas {

struct UsageDraft {
  // Bounds the time for which signing holds the enclave's lock.
  static constexpr size_t kMaxRows = 1024;

  // Whether a further batch may go into this report, rather than the next.
  [[nodiscard]] bool has_room_for(const Ledger::Rows& batch, Time now) const;
  [[nodiscard]] Bytes sign(const std::string& provider, ByteView label_key, const Attester& attester) const;

  uint64_t sequence = 0;
  Bytes previous_sha256;
  bool has_evidence = false;
  uint64_t first_batch = 0;
  uint64_t last_batch = 0;
  Time from;
  Time to;
  Ledger::Rows rows;
};

// Lets a provider read the names and tags in its reports of one epoch.
Bytes usage_label_key(ByteView master_secret, const std::string& provider);

}  // namespace tfaas
