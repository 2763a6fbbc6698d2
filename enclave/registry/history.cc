#include "enclave/registry/history.h"

#include "enclave/base/limits.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/registry/code_cache.h"
#include "enclave/registry/stored_function.h"
#include "enclave/replay/chain.h"

namespace tfaas {
namespace {

void make_current(const Versions& versions, const proto::FunctionEntry& entry, uint64_t now_ms, Change& change) {
  proto::FunctionHistory history;
  for (const proto::FunctionEntry& kept : versions.history.versions()) {
    if (kept.number() != entry.number()) *history.add_versions() = kept;
  }
  if (versions.current.has_summary()) {
    *history.add_versions() = versions.current;
    history.mutable_versions()->rbegin()->clear_secrets();
  }
  while (history.versions_size() >= kMaxVersions) drop_oldest(history, change.batch());
  change.replace_function(versions.id, versions.current, entry, now_ms);
  change.replace_history(versions.id, versions.history, std::move(history));
}

}  // namespace

Task<Result<Versions>> read_versions(Tree* tree, std::string id) {
  auto current = co_await read_value<proto::FunctionEntry>(tree, function_key(id));
  if (!current) co_return current.failure();
  if (!current->has_summary()) co_return Versions{.id = std::move(id)};
  auto history = co_await read_value<proto::FunctionHistory>(tree, history_key(id));
  if (!history) co_return history.failure();
  auto recording = co_await read_value<proto::RecordingAnchor>(tree, recording_key(id));
  if (!recording) co_return recording.failure();
  co_return Versions{std::move(id), std::move(*current), std::move(*history), std::move(*recording)};
}

void deploy_version(const Versions& versions, proto::FunctionEntry entry, Change& change) {
  // All of the record's room is taken now, while there is someone to tell that the quota lacks it.
  if (entry.records() && versions.recording.size_bytes() == 0) {
    proto::RecordingAnchor anchor;
    anchor.set_size_bytes(kRecordingBytes);
    anchor.set_series(crypto::random_bytes(8));
    change.replace(recording_key(versions.id), {}, anchor);
  }
  const proto::FunctionEntry& current = versions.current;
  if (entry.summary().hash() == current.summary().hash()) {
    // Stored anew all the same, so that a deploy mends records that the host has lost.
    copy_numbers(current, entry);
    remove_function(current, change.batch());
    return change.replace_function(versions.id, current, entry);
  }
  entry.set_number(current.last_number() + 1);
  entry.set_last_number(entry.number());
  entry.set_replaced_number(current.number());
  make_current(versions, entry, entry.summary().deployed_at_ms(), change);
}

void restore_version(const Versions& versions, proto::FunctionEntry entry, uint64_t now_ms, Change& change) {
  entry.set_last_number(versions.current.last_number());
  make_current(versions, entry, now_ms, change);
}

void remove_versions(const Versions& versions, Change& change) {
  remove_function(versions.current, change.batch());
  for (const proto::FunctionEntry& kept : versions.history.versions()) remove_function(kept, change.batch());
  remove_code_cache(versions.id, change.batch());
  change.replace_function(versions.id, versions.current, {});
  change.replace_history(versions.id, versions.history, {});
  if (versions.recording.size_bytes() > 0) change.replace(recording_key(versions.id), versions.recording, {});
}

uint64_t size_bytes_of(const proto::FunctionHistory& history) {
  uint64_t size_bytes = 0;
  for (const proto::FunctionEntry& kept : history.versions()) size_bytes += kept.size_bytes();
  return size_bytes;
}

uint64_t drop_oldest(proto::FunctionHistory& history, Records::Batch& batch) {
  const uint64_t size_bytes = history.versions(0).size_bytes();
  remove_function(history.versions(0), batch);
  history.mutable_versions()->DeleteSubrange(0, 1);
  return size_bytes;
}

}  // namespace tfaas
