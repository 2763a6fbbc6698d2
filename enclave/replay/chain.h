// A function's record in the store: a journal in which each entry holds the hash of the one before.
// The journal alone could be served as it once was, so the registry keeps an anchor that it must reach.
#pragma once

#include <string>
#include <vector>

#include "enclave/base/limits.h"
#include "enclave/storage/journal.h"
#include "tfaas/replay.pb.h"

namespace tfaas {

inline constexpr size_t kRecordingBytes = 16 * kMiB;

struct Chain {
  Journal journal;
  Bytes last_sha256;
  // It does not reach its anchor.
  bool is_damaged = false;
  // What it was held against.
  proto::RecordingAnchor anchor;
};

// Whether it is for the same record, and further on. Each node that adds to a record has its own anchor for it.
bool supersedes(const proto::RecordingAnchor& anchor, const proto::RecordingAnchor& other);

// Fails only if the store does.
Task<Result<Chain>> open_chain(Records* records, std::string id, proto::RecordingAnchor anchor);
// Gives the anchor for the new end. The oldest entries make room.
Task<proto::RecordingAnchor> extend_chain(Chain chain, std::vector<proto::RecordingEntry> entries,
                                          Records::Batch* batch);
// All of its entries, under a head that is yet to be signed.
Task<Result<>> read_chain(Chain chain, proto::RecordingHead* head, proto::Recording* recording);

// For an upgrade or a restore. What is damaged here is damaged there.
Task<Result<>> move_chain(Records* source, std::string id, Records::Batch* batch);

}  // namespace tfaas
