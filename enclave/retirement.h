// How a run of the enclave ends without dropping a call. Runs under the enclave's lock.
//
// For a moment it may share its store with its successor, and never reads while the other commits: it stops
// committing before it sends Worn, and stops reading before it sends Released.
// Logs and recorded calls are the exception: it stores them until Released, and its successor touches none before then.
// So is the state of its last calls, which both runs use as two nodes would. Over a shared store, that includes
// making a state.
#pragma once

#include <optional>

#include "enclave/channel/connections.h"
#include "enclave/registry/registry.h"

namespace tfaas {

class Retirement {
 public:
  Retirement(HostLink& host, Connections& connections, Registry& registry)
      : host_(host), connections_(connections), registry_(registry) {}

  void ask_for_successor();
  void drain(Time now, Duration grace);

  // Scheduled runs get the grace that callers do.
  void supervise(Time now, bool has_scheduled_runs);
  [[nodiscard]] Time next_alarm() const { return next_alarm_; }
  [[nodiscard]] bool is_draining() const { return next_alarm_ != Time::max(); }
  // True once no caller is left, and none will come.
  [[nodiscard]] bool is_over() const { return is_released_ && connections_.caller_count() == 0; }

 private:
  Task<Ok> close_store();
  void release();

  HostLink& host_;
  Connections& connections_;
  Registry& registry_;
  bool has_asked_ = false;
  bool is_released_ = false;
  std::optional<Time> grace_end_;
  Time next_alarm_ = Time::max();
};

}  // namespace tfaas
