#include "enclave/logs/log_buffers.h"

#include <algorithm>

#include "enclave/base/limits.h"
#include "enclave/identity/names.h"

namespace tfaas {
namespace {

constexpr size_t kFunctionBufferBytes = kMiB;
constexpr size_t kFailureReserveBytes = 256 * kKiB;
constexpr size_t kProviderBufferBytes = 8 * kMiB;
constexpr size_t kTotalBufferBytes = 32 * kMiB;
constexpr size_t kEntryOverheadBytes = 64;

size_t held_bytes_of(const Bytes& entry) { return entry.size() + kEntryOverheadBytes; }

}  // namespace

void LogBuffers::add(const std::string& id, Bytes entry, bool is_failure) {
  auto found = buffers_.find(id);
  if (found == buffers_.end()) found = buffers_.emplace(id, Buffer{writer_.new_backlog()}).first;
  Buffer& buffer = found->second;
  size_t& provider_bytes = bytes_by_provider_[std::string(provider_of(id))];
  const size_t cost = held_bytes_of(entry);
  // A provider may hold only as much as is left free, and so may a function within that: no flood takes the last of it.
  const size_t free_bytes = kTotalBufferBytes - total_bytes_;
  const size_t provider_limit = std::min(kProviderBufferBytes, free_bytes);
  const size_t function_limit = kFunctionBufferBytes + (is_failure ? kFailureReserveBytes : 0);
  const size_t wanted_bytes = buffer.size_bytes + cost;
  if (wanted_bytes > function_limit || provider_bytes + (is_failure ? cost : wanted_bytes) > provider_limit) {
    ++buffer.dropped_count;
    return;
  }
  buffer.entries.push_back(std::move(entry));
  buffer.size_bytes += cost;
  provider_bytes += cost;
  total_bytes_ += cost;
}

void LogBuffers::release(const std::string& id, size_t entry_count, uint64_t dropped_count) {
  const auto found = buffers_.find(id);
  if (found == buffers_.end()) return;
  Buffer& buffer = found->second;
  size_t freed_bytes = 0;
  for (const Bytes& entry : buffer.oldest(entry_count)) freed_bytes += held_bytes_of(entry);
  buffer.release(entry_count, dropped_count);
  buffer.size_bytes -= freed_bytes;
  total_bytes_ -= freed_bytes;
  const std::string provider(provider_of(id));
  bytes_by_provider_[provider] -= freed_bytes;
  if (bytes_by_provider_[provider] == 0) bytes_by_provider_.erase(provider);
  if (buffer.is_empty()) buffers_.erase(found);
}

}  // namespace tfaas
