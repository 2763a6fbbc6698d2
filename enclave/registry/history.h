// How a function passes from one version to another, and which versions are kept. Quotas are Change's job.
#pragma once

#include <string>

#include "enclave/registry/change.h"
#include "tfaas/replay.pb.h"

namespace tfaas {

// All that is kept of one function. All parts are empty if there is none.
struct Versions {
  std::string id;
  proto::FunctionEntry current;
  proto::FunctionHistory history;
  proto::RecordingAnchor recording;
};

Task<Result<Versions>> read_versions(Tree* tree, std::string id);

// An entry with the current hash takes that version's place, and any other gets a new number.
void deploy_version(const Versions& versions, proto::FunctionEntry entry, Change& change);
// `entry` is one of the history's.
void restore_version(const Versions& versions, proto::FunctionEntry entry, uint64_t now_ms, Change& change);
void remove_versions(const Versions& versions, Change& change);

uint64_t size_bytes_of(const proto::FunctionHistory& history);
// Gives the bytes that this frees. The history is not empty.
uint64_t drop_oldest(proto::FunctionHistory& history, Records::Batch& batch);

}  // namespace tfaas
