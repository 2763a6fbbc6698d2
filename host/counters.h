#pragma once

#include <cstdint>

namespace tfaas::host {

// Totals since the host started. metrics_text.cc says what each means.
struct Counters {
  uint64_t connections_accepted = 0;
  uint64_t received_bytes = 0;
  uint64_t sent_bytes = 0;
  uint64_t enclave_starts = 0;
  uint64_t enclave_crashes = 0;
  uint64_t enclave_replacements = 0;
  uint64_t store_reads = 0;
  uint64_t store_commits = 0;
  uint64_t store_errors = 0;
};

}  // namespace tfaas::host
