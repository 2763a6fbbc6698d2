// Every function's logs. Entries wait in memory for a second, or until their owner reads, and go to the store together.
// Readers get only what is stored, so that a position means the same after a crash. Runs under the enclave's lock.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "enclave/base/task_mutex.h"
#include "enclave/logs/log_buffers.h"
#include "enclave/logs/log_sink.h"
#include "enclave/platform/clock.h"
#include "enclave/storage/attempts.h"
#include "enclave/storage/records.h"

namespace tfaas {

class Logs : public LogSink {
 public:
  // Calls back whenever a function's log changes, for as long as it lives. The callback may destroy it.
  class Watch {
   public:
    Watch(Logs& logs, const std::string& id, std::function<void()> on_change)
        : logs_(logs), place_(logs.watches_.emplace(std::pair(id, ++logs.watch_count_), std::move(on_change)).first) {}
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { logs_.watches_.erase(place_); }

   private:
    Logs& logs_;
    std::map<std::pair<std::string, uint64_t>, std::function<void()>>::iterator place_;
  };

  using IsDeployed = std::function<Task<Result<bool>>(const std::string& id)>;

  // `is_deployed` matters only where another node may have deleted a function.
  Logs(Records& records, Clock& clock, bool is_store_shared, IsDeployed is_deployed)
      : records_(records), clock_(clock), is_store_shared_(is_store_shared), is_deployed_(std::move(is_deployed)) {}

  void add(const Function& function, proto::LogEntry entry) override;
  // The caller has checked that the owner asks.
  Task<Result<proto::LogPage>> read(std::string id, proto::ReadLogs request);
  // Hands `commit` a batch that removes the function's log, so that the two can go together.
  Task<Result<>> remove(std::string id, std::function<Task<Result<>>(Records::Batch)> commit);

  void supervise(Time now);
  [[nodiscard]] Time next_alarm() const;
  // Stores what waits, and from then on leaves the store to another run.
  Task<Ok> close();
  [[nodiscard]] bool is_closed() const { return is_closed_; }

 private:
  Task<Ok> flush();
  // These need the turn at the store.
  Task<Result<>> await_predecessor();
  Task<Result<>> write(std::vector<std::string> ids);
  Task<Result<>> try_to_write(std::vector<std::string> ids);
  Task<Result<bool>> is_orphan(std::string id);
  Task<Result<proto::LogPage>> read_in_turn(std::string id, proto::ReadLogs request);

  void tell_watches(const std::string& id);

  Records& records_;
  Clock& clock_;
  bool is_store_shared_;
  IsDeployed is_deployed_;
  LogBuffers buffers_;
  TaskMutex store_mutex_;
  std::map<std::pair<std::string, uint64_t>, std::function<void()>> watches_;
  uint64_t watch_count_ = 0;
  std::map<std::string, size_t> reads_by_provider_;
  Time flush_at_ = Time::max();
  Time wake_watches_at_;
  bool is_flushing_ = false;
  bool has_store_to_itself_ = false;
  bool is_closed_ = false;
};

}  // namespace tfaas
