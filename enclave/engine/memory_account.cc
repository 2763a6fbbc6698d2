#include "enclave/engine/memory_account.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>

#include "enclave/base/limits.h"
#include "enclave/engine/page_allocator.h"

namespace tfaas::engine {
namespace {

// malloc has no argument by which to reach any other kind of state.
constinit thread_local MemoryAccount* current_account = nullptr;
constinit thread_local int64_t unreported_bytes = 0;
constinit std::atomic<int64_t> process_bytes = 0;
constinit std::atomic<int64_t> orphaned_bytes = 0;

// In steps, so that threads seldom meet at the counter.
void add_to_total(int64_t size_bytes) {
  constexpr int64_t kStepBytes = 32 * kKiB;
  unreported_bytes += size_bytes;
  if (std::abs(unreported_bytes) >= kStepBytes) process_bytes += std::exchange(unreported_bytes, 0);
}

}  // namespace

MemoryAccount::Charging::Charging(MemoryAccount* account) : outer_(std::exchange(current_account, account)) {}
MemoryAccount::Charging::~Charging() { current_account = outer_; }

MemoryAccount::Owner MemoryAccount::open(size_t limit_bytes, std::atomic<Health>& health) {
  return Owner(new MemoryAccount(limit_bytes, health));
}

MemoryAccount* MemoryAccount::current() { return current_account; }
size_t MemoryAccount::total_bytes() { return std::max<int64_t>(process_bytes, 0); }
size_t MemoryAccount::leaked_bytes() { return std::max<int64_t>(orphaned_bytes, 0); }

void MemoryAccount::charge(MemoryAccount* account, size_t size_bytes) {
  add_to_total(static_cast<int64_t>(size_bytes));
  if (account != nullptr) account->bytes_ += size_bytes;
}

void MemoryAccount::refund(MemoryAccount* account, size_t size_bytes) {
  add_to_total(-static_cast<int64_t>(size_bytes));
  if (account == nullptr || size_bytes == 0) return;
  const size_t before = account->bytes_.fetch_sub(size_bytes);
  if ((before & kClosed) == 0) return;
  orphaned_bytes -= static_cast<int64_t>(size_bytes);
  if (before == (kClosed | size_bytes)) delete account;
}

void MemoryAccount::close() {
  const size_t left_bytes = bytes_.fetch_or(kClosed);
  orphaned_bytes += static_cast<int64_t>(left_bytes);
  if (left_bytes == 0) delete this;
}

bool MemoryAccount::admits_vital(size_t size_bytes) {
  // No collection could make room for this one. It is still granted if it can be, as unwinding leaks nothing.
  if (size_bytes > limit_bytes_) health_ = Health::kOutOfMemory;
  // Small ones go further, as they are the ones made under locks that the whole process shares.
  const size_t cap_bytes = (2 * limit_bytes_) + (size_bytes >= 16 * kKiB ? 64 * kMiB : 80 * kMiB);
  return size_bytes <= cap_bytes && bytes() <= cap_bytes - size_bytes;
}

bool MemoryAccount::admits_buffer(size_t size_bytes) {
  refused_last_buffer_ =
      size_bytes > limit_bytes_ || bytes_outside_heap() + live_heap_bytes > limit_bytes_ - size_bytes;
  return !refused_last_buffer_;
}

void MemoryAccount::park() {
  current_account = nullptr;
  PageAllocator::shared().discard_large_regions(*this);
  std::atomic<Health>& health = health_;
  close();
  health = Health::kParked;
  while (true) std::this_thread::sleep_for(std::chrono::hours(24));
}

void park_or_abort() {
  if (current_account != nullptr) current_account->park();
  std::abort();
}

}  // namespace tfaas::engine
