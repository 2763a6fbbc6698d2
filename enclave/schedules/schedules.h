// Runs functions' `scheduled` handlers when their crons are due. Runs under the enclave's lock.
//
// Every node looks at the registry's schedules once a minute. The one that moves a function's claim forward, by
// compare-and-swap, runs it. A host that lies about the claim gets a due time run once by each run of an enclave, and
// no more, as a run also remembers how far it has come.
#pragma once

#include <map>
#include <string>

#include "enclave/channel/gateway.h"
#include "enclave/schedules/cron.h"

namespace tfaas {

class Schedules : private Responder {
 public:
  Schedules(Records& records, Gateway& gateway) : records_(records), gateway_(gateway) {}
  ~Schedules() override;

  void supervise(Time now);
  [[nodiscard]] Time next_alarm() const;
  // Leaves later due times to others.
  void stop() { is_stopped_ = true; }
  [[nodiscard]] bool is_busy() const { return is_looking_ || !runs_.empty(); }

 private:
  struct Run {
    CallRef call;
    std::string function_id;
    Bytes input;
  };
  // Of the due times after one minute, and up to another.
  struct Claim {
    Records::Stamp stamp;
    Minute after;
    Minute last;
    Records::Stamp replaced;  // If that was an unconfirmed claim of this node's too.
  };

  // These say whether all is settled, or must be tried again.
  Task<bool> look(Minute now);
  Task<bool> settle(proto::ScheduleEntry schedule, Minute now);

  void start(const std::string& function_id, const proto::Cron& cron, Minute due);
  void log_not_run(const std::string& function_id, const Failure& failure);
  [[nodiscard]] uint64_t registry_sequence() const;

  void on_admitted(Call& call) override;
  void on_input_wanted(Call&, size_t) override {}
  void on_stream_start(Call&) override {}
  void on_chunk(Call& call, Value) override { call.make_room(); }
  void on_result(Call& call, Result<Value> result) override;

  Records& records_;
  Gateway& gateway_;
  // By function id: this run starts no due time up to then.
  std::map<std::string, Minute> settled_;
  // By function id. The store may have applied it all the same, and then no other node would start its runs.
  std::map<std::string, Claim> unconfirmed_;
  std::map<const Call*, Run> runs_;
  Time next_look_;
  // The registry's head, at a look that found no schedule. It sleeps until a change on any node moves that.
  std::optional<uint64_t> empty_at_sequence_;
  bool is_looking_ = false;
  bool is_stopped_ = false;
};

}  // namespace tfaas
