// Counts all of the memory that is taken for one sandbox: through malloc, and in pages. Whatever a thread
// takes while a Charging is alive is charged to that account, until any thread gives it back.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "enclave/engine/engine.h"

namespace tfaas::engine {

class MemoryAccount {
 public:
  // What is never given back then counts as leaked, and keeps the account alive.
  struct Close {
    void operator()(MemoryAccount* account) const { account->close(); }
  };
  using Owner = std::unique_ptr<MemoryAccount, Close>;

  class Charging {
   public:
    // Null charges the enclave itself.
    explicit Charging(MemoryAccount* account);
    Charging(const Charging&) = delete;
    Charging& operator=(const Charging&) = delete;
    ~Charging();

   private:
    MemoryAccount* outer_;
  };

  static Owner open(size_t limit_bytes, std::atomic<Health>& health);
  static MemoryAccount* current();

  // For any account, or null.
  static void charge(MemoryAccount* account, size_t size_bytes);
  static void refund(MemoryAccount* account, size_t size_bytes);
  // Of the whole process, and of closed accounts.
  static size_t total_bytes();
  static size_t leaked_bytes();

  [[nodiscard]] size_t limit_bytes() const { return limit_bytes_; }
  [[nodiscard]] size_t bytes() const { return bytes_.load(std::memory_order_relaxed) & ~kClosed; }

  // The rest is for the sandbox's own thread.

  // Whether an allocation may go ahead that V8 cannot do without. Garbage makes it pass the limit for a while.
  bool admits_vital(size_t size_bytes);
  // Whether a buffer may be made or grown. V8 may collect garbage and ask again, so only the last answer counts.
  bool admits_buffer(size_t size_bytes);
  [[nodiscard]] bool refused_last_buffer() const { return refused_last_buffer_; }
  [[nodiscard]] size_t bytes_outside_heap() const { return bytes() - heap_page_bytes; }
  // Gives up this thread for good, where V8 could otherwise only end the process.
  [[noreturn, gnu::noinline]] void park();

  size_t heap_page_bytes = 0;
  size_t address_bytes = 0;    // Under the page allocator's lock.
  size_t live_heap_bytes = 0;  // After the last full collection.

 private:
  static constexpr size_t kClosed = size_t{1} << 63U;

  MemoryAccount(size_t limit_bytes, std::atomic<Health>& health) : limit_bytes_(limit_bytes), health_(health) {}
  void close();

  std::atomic<size_t> bytes_ = 0;
  size_t limit_bytes_;
  std::atomic<Health>& health_;
  bool refused_last_buffer_ = false;
};

// For where V8 has run out of memory, and cannot go on.
[[noreturn]] void park_or_abort();

}  // namespace tfaas::engine
